package dev.gpudoctor.explain.scan;

import dev.gpudoctor.explain.signature.Signature;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.text.Quote;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A recognised line.
 *
 * @param facts what filled the template's slots, in their order
 */
public record Sighting(Signature signature, Map<String, String> facts, Quote quote, long line) {
  private static final Pattern FAILED =
      Pattern.compile("(?:Error|Exception)\\b|(?i:\\b(?:error|fatal|panic)\\b)");
  private static final Pattern WENT_ON =
      Pattern.compile(
          "(?i)warn|\\b(?:info|debug|cpu)\\b|fall(?:ing|s)? ?back|skip|ignor|optional|\\b(?:print|except|if)\\b");

  public boolean isShape() {
    return signature.role() == Signature.Role.SHAPE;
  }

  /** Working runs print general wordings too, so such a line must call itself an error. */
  public boolean isFailure() {
    return isShape()
        ? FAILED.matcher(quote.whole()).find() && !WENT_ON.matcher(quote.whole()).find()
        : signature.role().compareTo(Signature.Role.HINT) < 0;
  }

  /** An error where the run failed, and what the line means is more than hearsay. */
  public Severity severity() {
    return isFailure() ? signature.conclusion().strongest() : Severity.WARNING;
  }

  /** Whether this loose reading picks one of the causes that a symptom leaves open. */
  public boolean narrows(Sighting other) {
    return isShape()
        && other.signature.role() == Signature.Role.SYMPTOM
        && signature.causes().size() == 1
        && other.signature.causes().size() > 1
        && other.signature.causes().containsAll(signature.causes());
  }

  Sighting at(long otherLine) {
    return new Sighting(signature, facts, quote, otherLine);
  }

  /** What the line is about: its first fact, or with none its signature. */
  public String subject() {
    return facts.isEmpty() ? signature.name() : facts.values().iterator().next();
  }

  public @Nullable String library() {
    return facts.get("library");
  }

  /** The same for every repeat of the line. */
  String key() {
    return signature.name()
        + " "
        + (signature.role().isFault() || library() != null ? subject() : "")
        + (isShape() && isFailure() ? " failed" : "");
  }

  Sighting as(Signature other) {
    return new Sighting(other, facts, quote, line);
  }
}
