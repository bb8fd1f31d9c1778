package dev.gpudoctor.privacy;

import java.util.HashMap;
import java.util.Map;

/** Numbers things in the order they are met, so that two stay two and one stays one. */
final class Pseudonyms {
  private final String prefix;
  private final Map<String, String> given = new HashMap<>();

  Pseudonyms(String prefix) {
    this.prefix = prefix;
  }

  /** A pseudonym stands for itself, so that a report can be redacted again. */
  String of(String real) {
    boolean own = real.startsWith(prefix) && real.substring(prefix.length()).matches("\\d{1,3}");
    return own ? real : given.computeIfAbsent(real, unused -> prefix + (given.size() + 1));
  }
}
