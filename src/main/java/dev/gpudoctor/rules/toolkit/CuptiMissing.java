package dev.gpudoctor.rules.toolkit;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.ProcessImage;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.matrix.Habits;
import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;

/**
 * A toolkit keeps CUPTI in a folder of its own, which a profiler does not find. Nothing else
 * suffers.
 */
final class CuptiMissing implements Rule.OfRealMachine {
  @Override
  public List<Finding> check(Analysis analysis) {
    if (analysis.snapshot().os() == Os.WINDOWS) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    for (Stack stack : analysis.gpuStacks()) {
      Habits habits = stack.framework().habits();
      String name =
          habits == null || !habits.profilerOpensCupti()
              ? null
              : analysis
                  .matrix()
                  .libraries()
                  .fileName("cupti", stack.build().cuda(), null, Os.LINUX);
      if (name == null || !stack.libraryFaults().isEmpty()) {
        continue;
      }
      List<Copy> copies = analysis.folders().everywhere(name::equals);
      ProcessImage process = analysis.start(stack.environment());
      process.open(List.of(name), null, LoadStep.Need.FEATURE);
      Binding binding = process.binding(name);
      if (binding != null
          && binding.winner() == null
          && binding.unknown() == null
          && copies.stream().noneMatch(stack::isInEnvironment)) {
        findings.add(
            Finding.of(
                    FindingId.TOOLKIT_INCOMPLETE,
                    Severity.NOTE,
                    Subject.library(name),
                    Text.of(
                        copies.isEmpty() ? "toolkit.cupti.missing" : "toolkit.cupti",
                        stack.label(),
                        name))
                .evidence("installed", copies.isEmpty() ? null : copies.get(0).path())
                .build());
      }
    }
    return findings;
  }
}
