package dev.gpudoctor.report;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.gpudoctor.report.format.JsonReport;
import dev.gpudoctor.report.format.Markup;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The forms of a result, with the file ending that implies each. */
public enum Format {
  TEXT(".txt"),
  JSON(".json"),
  MARKDOWN(".md"),
  HTML(".html"),
  JUNIT(".xml"),
  GITHUB(null),
  PROMETHEUS(".prom");

  private final @Nullable String ending;

  Format(@Nullable String ending) {
    this.ending = ending;
  }

  public static @Nullable Format impliedBy(String file) {
    for (Format format : values()) {
      if (format.ending != null && file.toLowerCase(Locale.ROOT).endsWith(format.ending)) {
        return format;
      }
    }
    return null;
  }

  /** Whether only a diagnosis can take this form. */
  public boolean needsDiagnosis() {
    return this != TEXT && this != JSON;
  }

  /** What is read as UTF-8 goes through any other console as ASCII, so that it is not spoilt. */
  public String inAscii(String result) {
    return switch (this) {
      case JSON -> JsonReport.escaping(result, c -> true);
      case HTML, JUNIT -> Markup.ascii(result);
      default -> result;
    };
  }
}
