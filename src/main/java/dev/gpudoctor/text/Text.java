package dev.gpudoctor.text;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prose not yet put into a language. The key's first part names its message bundle. An argument is
 * a value, a list of them, or another text.
 */
public record Text(String key, List<Object> arguments) {
  /** A null argument shows as a question mark. */
  public static Text of(String key, @Nullable Object... arguments) {
    List<Object> list = new ArrayList<>(arguments.length);
    for (Object argument : arguments) {
      list.add(argument == null ? "?" : argument);
    }
    return new Text(key, list);
  }

  /** A path, name or tool output, which reads the same in every language. */
  public static Text literal(Object value) {
    return of("common.literal", value);
  }
}
