package dev.gpudoctor.rules.toolkit;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Stack;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.ProcessImage;
import dev.gpudoctor.matrix.Habits;
import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Rule;
import java.util.ArrayList;
import java.util.List;

/**
 * A toolkit keeps CUPTI in a folder of its own, which a profiler does not find. Nothing else
 * suffers.
 */
final class CuptiMissing implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    if (analysis.snapshot().isDescribed() || analysis.snapshot().os() == Os.WINDOWS) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    for (Stack stack : analysis.gpuStacks()) {
      Habits.Row habits = Habits.of(analysis.matrix(), stack.framework().name());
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
                    "toolkit-incomplete",
                    Severity.NOTE,
                    name,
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
