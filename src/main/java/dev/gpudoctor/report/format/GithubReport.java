package dev.gpudoctor.report.format;

import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.report.Style;

/** Workflow commands that GitHub Actions shows as annotations: one for each cause. */
public final class GithubReport {
  private GithubReport() {}

  public static String render(ReportView view, Style style) {
    StringBuilder out = new StringBuilder();
    for (ReportView.Cause cause : view.causes(style.verbose())) {
      ReportView.Entry entry = cause.entry();
      String level = entry.isProblem() ? ReportView.lowerCase(entry.severity()) : "notice";
      annotate(
          out,
          level,
          entry.id().toString(),
          new TextReport(style).finding(entry, cause.symptoms()).toString().strip());
    }
    if (!view.notChecked().isEmpty()) {
      annotate(
          out,
          "notice",
          style.messages().get("report.heading.not-checked"),
          String.join("\n", view.notChecked()));
    }
    return out + "gpudoctor: " + view.summary(style.messages(), style.verbose()) + "\n";
  }

  private static void annotate(StringBuilder out, String level, String title, String message) {
    out.append("::")
        .append(level)
        .append(" title=")
        .append(escape("gpudoctor " + title).replace(":", "%3A").replace(",", "%2C"))
        .append("::")
        .append(escape(message))
        .append('\n');
  }

  private static String escape(String data) {
    return data.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A");
  }
}
