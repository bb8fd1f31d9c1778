package dev.gpudoctor.probe;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads files of {@code key = value} or {@code Key: value} lines. */
public final class KeyValues {
  private KeyValues() {}

  /** The first value of each key, without the quotes around it. */
  public static Map<String, String> parse(String text, char separator) {
    Map<String, String> values = new HashMap<>();
    for (String line : text.replace("\uFEFF", "").split("\n")) {
      int cut = line.indexOf(separator);
      if (cut > 0) {
        String value = line.substring(cut + 1).strip();
        boolean quoted = value.length() >= 2 && (value.charAt(0) == '"' || value.charAt(0) == '\'');
        values.putIfAbsent(
            line.substring(0, cut).strip(),
            quoted ? value.substring(1, value.length() - 1) : value);
      }
    }
    return values;
  }

  /** The first group of the pattern's first match. */
  public static @Nullable String find(Pattern pattern, @Nullable String text) {
    Matcher m = pattern.matcher(text == null ? "" : text);
    return m.find() ? m.group(1) : null;
  }
}
