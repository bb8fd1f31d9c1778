package dev.gpudoctor.version;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A PEP 508 requirement. The marker is kept as text. */
public record Requirement(String name, List<String> extras, Specifier versions, String marker) {
  private static final Pattern SHAPE =
      Pattern.compile(
          "([A-Za-z0-9][A-Za-z0-9._-]*+)\\s*+(?:\\[([^]]*+)])?\\s*+\\(?([^;()]*+)\\)?\\s*+(?:;(.*))?");

  /** Null where the text is no requirement by name. */
  public static @Nullable Requirement parse(String text) {
    Matcher m = SHAPE.matcher(text.strip());
    if (!m.matches()) {
      return null;
    }
    List<String> extras = new ArrayList<>();
    for (String extra : Objects.requireNonNullElse(m.group(2), "").split(",")) {
      if (!extra.isBlank()) {
        extras.add(normalize(extra.strip()));
      }
    }
    try {
      String marker = Objects.requireNonNullElse(m.group(4), "").strip();
      return new Requirement(normalize(m.group(1)), extras, Specifier.of(m.group(3)), marker);
    } catch (IllegalArgumentException notVersions) {
      return null;
    }
  }

  /** A distribution's name as PEP 503 compares it. */
  public static String normalize(String name) {
    return name.toLowerCase(Locale.ROOT).replace('_', '-').replace('.', '-');
  }

  public boolean isOptional() {
    return marker.contains("extra");
  }

  /** As pip takes it, without the marker. */
  public String spec() {
    return name + (extras.isEmpty() ? "" : "[" + String.join(",", extras) + "]") + versions;
  }
}
