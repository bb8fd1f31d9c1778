package dev.gpudoctor.verify;

import dev.gpudoctor.text.Text;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work, and how it ended.
 *
 * @param detail one line on a failure, or the reason for a skip
 */
public record Step(String name, Status status, @Nullable Text detail, Map<String, Double> figures) {
  /** How a step can end. */
  public enum Status {
    PASSED,
    /** There is nothing to run it with, which is no gap. */
    ABSENT,
    SKIPPED,
    ERROR,
    WRONG,
    FALLBACK,
    CRASHED,
    HUNG;

    public boolean isFailure() {
      return compareTo(ERROR) >= 0;
    }

    public String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Step ended(String name, Status status, @Nullable Text detail) {
    return new Step(name, status, detail, Map.of());
  }

  static Step skipped(String name, String reason, Object... arguments) {
    return ended(name, Status.SKIPPED, Text.of("verify.skipped." + reason, arguments));
  }

  public Text title() {
    return Text.of("verify.step." + name);
  }

  /** Whether the failure's own words match. */
  boolean says(Pattern pattern) {
    return status.isFailure()
        && detail != null
        && pattern.matcher(detail.arguments().toString()).find();
  }
}
