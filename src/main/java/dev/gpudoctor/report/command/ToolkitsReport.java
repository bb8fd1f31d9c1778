package dev.gpudoctor.report.command;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpudoctor.report.Columns;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.report.format.JsonReport;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The installed toolkits, for {@code use}. */
public final class ToolkitsReport {
  private final Snapshot snapshot;
  private final Messages words;

  public ToolkitsReport(Snapshot snapshot, Style style) {
    this.snapshot = snapshot;
    this.words = style.messages();
  }

  public String text() {
    Columns columns = new Columns();
    for (Toolkit toolkit : byRelease()) {
      List<Text> remarks = new ArrayList<>();
      if (!toolkit.selectedBy().isEmpty()) {
        remarks.add(Text.of("report.selected-by", toolkit.selectedBy()));
      }
      if (toolkit.nvcc().isAbsent()) {
        remarks.add(Text.of("use.no-nvcc"));
      }
      columns.add(
          toolkit.equals(snapshot.activeToolkit()) ? "*" : "",
          words.get("common.literal", toolkit.release()),
          words.render(toolkit.root()),
          words.render(remarks));
    }
    StringBuilder out =
        new StringBuilder(
                words.get(
                    snapshot.skipped().containsKey(Snapshot.TOOLKITS)
                        ? "use.unseen"
                        : snapshot.toolkits().isEmpty() ? "use.none" : "use.installed"))
            .append('\n');
    columns.appendTo(out, "  ");
    return out.toString();
  }

  public JsonReport.Fields json(List<String> commands) {
    ObjectNode root = JsonNodeFactory.instance.objectNode();
    ArrayNode rows = root.putArray("toolkits");
    for (Toolkit toolkit : byRelease()) {
      rows.addObject()
          .put("version", Objects.toString(toolkit.release(), null))
          .put("root", words.render(toolkit.root()))
          .put("nvcc", !toolkit.nvcc().isAbsent())
          .put("active", toolkit.equals(snapshot.activeToolkit()));
    }
    commands.forEach(root.putArray("commands")::add);
    return JsonReport.fieldsOf(root);
  }

  private List<Toolkit> byRelease() {
    return snapshot.toolkits().stream()
        .sorted(
            Comparator.comparing(
                toolkit -> Objects.requireNonNullElse(toolkit.release(), Version.of(0))))
        .toList();
  }
}
