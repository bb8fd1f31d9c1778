package dev.gpudoctor.report.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.format.JsonReport;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A finding id's page: for a terminal, as JSON, and as a section of docs/findings.md. */
public final class FindingPageReport {
  private static final int WIDTH = 100;

  /** A word, a `command` or a Chinese character, with the space before and the marks after it. */
  private static final Pattern UNBROKEN =
      Pattern.compile(" *(?:[（“]?\\p{IsHan}[，。；：、）”]*|(?:`[^`]*`|[^\\s\\p{IsHan}])+)");

  private final Messages words;

  public FindingPageReport(Messages words) {
    this.words = words;
  }

  private Map<String, String> parts(FindingId id) {
    Map<String, String> parts = new LinkedHashMap<>();
    parts.put("meaning", words.render(id.meaning()));
    parts.put("detected", words.render(id.detection()));
    parts.put("fix", words.render(id.fix()));
    return parts;
  }

  public String text(FindingId id) {
    StringBuilder out = new StringBuilder(id.toString()).append('\n');
    parts(id)
        .forEach(
            (part, text) ->
                out.append('\n')
                    .append(words.get("explain.page." + part))
                    .append('\n')
                    .append(wrapped(text, "  ")));
    return out.toString();
  }

  public JsonReport.Fields json(FindingId id) {
    return json -> {
      json.writeStringField("id", id.toString());
      for (Map.Entry<String, String> part : parts(id).entrySet()) {
        json.writeStringField(part.getKey(), part.getValue());
      }
    };
  }

  /** Every page, in Markdown. */
  public String reference() {
    StringBuilder out = new StringBuilder("# " + words.get("explain.reference.title") + "\n\n");
    out.append(wrapped(words.get("explain.reference.lead"), ""));
    for (FindingId id : FindingId.values()) {
      out.append("\n## ").append(id).append("\n\n");
      parts(id)
          .forEach(
              (part, text) ->
                  out.append("- **")
                      .append(words.get("explain.page." + part))
                      .append("** ")
                      .append(text)
                      .append('\n'));
    }
    return out.toString();
  }

  /** Lines are measured in UTF-8 bytes, which are never fewer than their terminal cells. */
  private static String wrapped(String text, String indent) {
    StringBuilder out = new StringBuilder();
    StringBuilder line = new StringBuilder();
    for (MatchResult piece : UNBROKEN.matcher(text).results().toList()) {
      if (!line.isEmpty() && (line + piece.group()).getBytes(UTF_8).length > WIDTH) {
        out.append(line).append('\n');
        line.setLength(0);
      }
      line.append(line.isEmpty() ? indent + piece.group().strip() : piece.group());
    }
    return out.append(line).append('\n').toString();
  }
}
