package dev.gpudoctor.report.command;

import dev.gpudoctor.finding.Diagnosis;
import dev.gpudoctor.finding.Fix;
import dev.gpudoctor.fix.RepairPlan;
import dev.gpudoctor.report.Columns;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.report.format.JsonReport;
import dev.gpudoctor.report.format.TextReport;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A plan's stack and steps, and the merged plan of {@code fix}, as text and as a script. */
public record PlanReport(Style style, Machine machine) {
  /**
   * What to install.
   *
   * @param changes the driver, cuda, cudnn and python, where they must be installed or changed
   */
  public record Stack(List<String> packages, Map<String, Version> changes) {}

  public String stack(Stack stack, List<Fix.Step> steps, ReportView view) {
    Messages words = style.messages();
    StringBuilder out =
        new StringBuilder(
                style.paint(
                    Style.Ink.BOLD,
                    words.get(
                        view.frameworks().stream()
                                .allMatch(row -> row.gpu() == Diagnosis.GpuState.WORKS)
                            ? "plan.heading"
                            : "plan.heading.unproved",
                        view.overview().get(0).text(),
                        view.overview().stream()
                            .filter(link -> link.layer().equals(words.get("report.layer.driver")))
                            .findFirst()
                            .orElseThrow()
                            .text())))
            .append("\n\n");
    Columns rows = new Columns();
    for (int i = 0; i < stack.packages().size(); i++) {
      rows.add(
          i == 0 ? words.get("plan.label.packages") : "", words.render(stack.packages().get(i)));
    }
    stack
        .changes()
        .forEach(
            (layer, version) -> rows.add(words.get("report.layer." + layer), version.toString()));
    rows.appendTo(out, "  ");
    return out + "\n" + numbered(steps) + new TextReport(style).findings(view);
  }

  public JsonReport.Fields json(@Nullable Stack stack, List<Fix.Step> steps) {
    return json -> {
      if (stack != null) {
        json.writeObjectFieldStart("stack");
        JsonReport.strings(json, "packages", stack.packages());
        for (Map.Entry<String, Version> change : stack.changes().entrySet()) {
          json.writeStringField(change.getKey(), change.getValue().toString());
        }
        json.writeEndObject();
      }
      JsonReport.steps(json, ReportView.steps(steps, machine, style));
    };
  }

  public String repair(RepairPlan plan, boolean canLast) {
    Messages words = style.messages();
    if (plan.fixed().isEmpty() && plan.unfixed().isEmpty()) {
      return words.get("plan.nothing-to-fix") + "\n";
    }
    StringBuilder out = new StringBuilder();
    plan.fixed()
        .forEach(
            finding ->
                out.append(words.get("plan.fixes", finding.id(), finding.title())).append('\n'));
    if (!plan.steps().isEmpty()) {
      out.append('\n')
          .append(numbered(plan.steps()))
          .append('\n')
          .append(words.get("plan.confidence." + ReportView.lowerCase(plan.confidence())))
          .append('\n');
    }
    if (!plan.variableSteps().isEmpty()) {
      out.append(words.get("plan.eval." + ReportView.lowerCase(style.shell())))
          .append('\n')
          .append(words.get(canLast ? "plan.last" : "plan.last.no-environment"))
          .append('\n');
    }
    plan.unfixed()
        .forEach(
            finding ->
                out.append(words.get("plan.no-fix", finding.id(), finding.title())).append('\n'));
    return out.toString();
  }

  private String numbered(List<Fix.Step> steps) {
    TextReport text = new TextReport(style);
    List<ReportView.Step> views = ReportView.steps(steps, machine, style);
    for (int i = 0; i < views.size(); i++) {
      text.step(i + 1 + ".", views.get(i));
    }
    return text.toString();
  }

  /** The bare commands, for {@code eval}. */
  public String commands(List<Fix.Step> steps) {
    return ReportView.steps(steps, machine, style).stream()
        .flatMap(step -> step.commands().stream())
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }

  /** Every step under its description. A reboot is left to the reader. */
  public String script(List<Fix.Step> steps) {
    Shell shell = style.shell();
    String comment = shell == Shell.CMD ? "rem " : "# ";
    List<String> lines =
        new ArrayList<>(
            shell == Shell.CMD
                ? List.of("@echo off")
                : shell == Shell.POWERSHELL
                    ? List.of()
                    : List.of("#!/usr/bin/env " + ReportView.lowerCase(shell)));
    lines.add(comment + style.messages().get("plan.script"));
    if (shell == Shell.BASH) {
      lines.add("(return 0 2>/dev/null) || set -e");
    }
    for (ReportView.Step step : ReportView.steps(steps, machine, style)) {
      lines.add("");
      // cmd expands variables even in a remark.
      lines.add(
          comment
              + (shell == Shell.CMD ? step.description().replace("%", "%%") : step.description()));
      step.commands()
          .forEach(
              command ->
                  lines.add(
                      command.endsWith("reboot") ? comment + command : stoppingOnFailure(command)));
    }
    return String.join("\n", lines) + "\n";
  }

  /** To {@code set -e}, a failure before {@code &&} is none. */
  private String stoppingOnFailure(String line) {
    return style.shell() == Shell.BASH && line.contains(" && ") ? line + " || false" : line;
  }
}
