package dev.gpudoctor.rules.framework;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Distribution;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Two distributions have written over each other in the framework's folder. */
final class SharedFolderConflict implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    List<Finding> findings = new ArrayList<>();
    for (Stack stack : analysis.stacks()) {
      List<Distribution> rivals = rivals(stack);
      if (rivals.isEmpty()) {
        continue;
      }
      boolean lost = !stack.build().usesCuda();
      List<String> names = rivals.stream().map(Distribution::name).distinct().toList();
      Finding.Builder finding =
          Finding.of(
              FindingId.PACKAGE_CONFLICT,
              lost ? Severity.ERROR : Severity.WARNING,
              Subject.ofPackage(stack.name()),
              Text.of(
                  lost ? "framework.overwritten.lost" : "framework.overwritten",
                  stack.name(),
                  names));
      rivals.forEach(rival -> finding.evidence("installed", rival.name() + " " + rival.version()));
      for (Distribution keep : rivals) {

        if (!stack.framework().isCpuByName(keep.name())
            && (keep.equals(stack.build().distribution()) || lost)) {
          finding.remedy(
              new Action.ChangePackages(
                  stack.key(), names, List.of(keep.name() + "==" + keep.version())));
        }
      }
      findings.add(
          finding
              .evidence("in", stack.place())
              .remedy(new Action.ReplaceFramework(stack.key()))
              .affects(stack.key())
              .build());
    }
    return findings;
  }

  /**
   * Empty unless there are several that differ: tensorflow and tensorflow-gpu of one release are
   * the same files.
   */
  static List<Distribution> rivals(Stack stack) {
    Pattern exclusive = stack.framework().exclusive();
    List<Distribution> sharing =
        stack.environment().distributions().stream()
            .filter(
                each ->
                    exclusive != null
                        && exclusive.matcher(each.name()).matches()
                        && each.site().equals(stack.installation().site()))
            .toList();
    Release row = stack.build().row();
    boolean twins =
        row != null
            && sharing.stream()
                .allMatch(
                    each ->
                        row.distributions().contains(each.name())
                            && each.version().equals(sharing.get(0).version()));
    return sharing.stream().map(Distribution::name).distinct().count() > 1 && !twins
        ? sharing
        : List.of();
  }
}
