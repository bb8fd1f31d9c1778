package dev.gpudoctor.report;

import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.report.ReportView.Entry;
import dev.gpudoctor.report.Style.Ink;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The report for a terminal: the chain, the findings with symptoms folded under their causes, and
 * where to start.
 */
public final class TextReport {
  private final Style style;
  private final Messages words;
  private final StringBuilder out = new StringBuilder();

  public TextReport(Style style) {
    this.style = style;
    this.words = style.messages();
  }

  public String render(ReportView view) {
    return chain(view).findings(view).closing(view).toString();
  }

  public TextReport chain(ReportView view) {
    out.append(style.paint(Ink.DIM, "gpudoctor " + Product.version() + ", " + view.system()))
        .append("\n\n");
    Columns columns = new Columns();
    view.chain()
        .forEach(
            link ->
                columns.add(mark(link.state()), style.paint(Ink.BOLD, link.layer()), link.text()));
    columns.appendTo(out, "  ");
    return this;
  }

  private String mark(ReportView.State state) {
    String word = words.get("report.state." + ReportView.lowerCase(state));
    return switch (state) {
      case OK -> style.paint(Ink.GREEN, word);
      case WARNING, UNKNOWN -> style.paint(Ink.YELLOW, word);
      case ERROR -> style.paint(Ink.RED, word);
      case NEUTRAL -> word;
    };
  }

  public TextReport findings(ReportView view) {
    List<Entry> shown =
        view.findings().stream()
            .filter(entry -> style.verbose() || entry.severity() != Severity.NOTE)
            .toList();
    Set<Entry> folded = new HashSet<>();
    for (Entry entry : shown) {
      if (folded.isEmpty() || !folded.contains(entry)) {
        List<Entry> symptoms =
            shown.subList(shown.indexOf(entry) + 1, shown.size()).stream()
                .filter(other -> other.causedBy().contains(entry.id()) && folded.add(other))
                .toList();
        finding(entry, symptoms);
      }
    }
    if (!view.notChecked().isEmpty()) {
      out.append('\n').append(words.get("report.not-checked")).append('\n');
      view.notChecked().forEach(gap -> out.append("  ").append(gap).append('\n'));
    }
    return this;
  }

  private void finding(Entry entry, List<Entry> symptoms) {
    Ink ink =
        entry.severity() == Severity.ERROR
            ? Ink.RED
            : entry.severity() == Severity.WARNING ? Ink.YELLOW : Ink.DIM;
    out.append('\n')
        .append(
            style.paint(
                ink,
                words.get("report.severity." + ReportView.lowerCase(entry.severity()))
                    + "["
                    + entry.id()
                    + "]"));
    out.append(": ").append(style.paint(Ink.BOLD, entry.title())).append('\n');
    Columns rows = new Columns();
    entry.evidence().forEach(row -> rows.add(row.label(), row.text()));
    symptoms.forEach(
        symptom ->
            rows.add(words.get("label.causes"), "[" + symptom.id() + "] " + symptom.title()));
    rows.appendTo(out, "  ");
    if (entry.confidence() == null) {
      return;
    }
    out.append('\n');
    for (int i = 0; i < entry.steps().size(); i++) {
      step(words.get(i == 0 ? "report.fix" : "report.fix.then"), entry.steps().get(i));
    }
    out.append("  ")
        .append(
            style.paint(
                Ink.DIM,
                words.get("report.confidence." + ReportView.lowerCase(entry.confidence()))))
        .append('\n');
    if (entry.confirm() != null) {
      out.append("  ")
          .append(words.get("report.confirm"))
          .append("\n    ")
          .append(entry.confirm())
          .append('\n');
    }
  }

  public void step(String lead, ReportView.Step step) {
    out.append("  ")
        .append(style.paint(Ink.GREEN, lead))
        .append(' ')
        .append(step.description())
        .append('\n');
    step.commands().forEach(command -> out.append("    ").append(command).append('\n'));
  }

  public TextReport closing(ReportView view) {
    List<Text> counts =
        new ArrayList<>(
            List.of(
                count("errors", roots(view, Severity.ERROR)),
                count("warnings", roots(view, Severity.WARNING))));
    if (roots(view, Severity.NOTE) > 0) {
      Text notes = count("notes", roots(view, Severity.NOTE));
      counts.add(style.verbose() ? notes : Text.of("report.notes.hidden", notes));
    }
    if (!view.notChecked().isEmpty()) {
      counts.add(count("gaps", view.notChecked().size()));
    }
    out.append('\n').append(words.render(counts)).append('\n');
    if (roots(view, Severity.ERROR) + roots(view, Severity.WARNING) > 1) {
      out.append(words.get("report.start", view.findings().get(0).id())).append('\n');
    }
    return this;
  }

  private static long roots(ReportView view, Severity severity) {
    return view.findings().stream()
        .filter(entry -> entry.severity() == severity && entry.causedBy().isEmpty())
        .count();
  }

  private static Text count(String what, long number) {
    return Text.of("report." + what + (number == 1 ? ".one" : ""), number);
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
