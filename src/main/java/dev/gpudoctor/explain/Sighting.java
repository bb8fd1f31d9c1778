package dev.gpudoctor.explain;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A recognised line.
 *
 * @param facts what filled the template's slots, in their order
 */
public record Sighting(Signature signature, Map<String, String> facts, String quote, long line) {
  /** What the line is about: its first fact, or with none its signature. */
  String subject() {
    return facts.isEmpty() ? signature.name() : facts.values().iterator().next();
  }

  @Nullable String library() {
    return facts.get("library");
  }

  /** The same for every repeat of the line. */
  String key() {
    return signature.name()
        + " "
        + (signature.role().isFault() || library() != null ? subject() : "");
  }

  Sighting as(Signature other) {
    return new Sighting(other, facts, quote, line);
  }
}
