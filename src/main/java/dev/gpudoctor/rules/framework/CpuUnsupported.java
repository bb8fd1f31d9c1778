package dev.gpudoctor.rules.framework;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The framework's published wheels need AVX, and the processor lacks it. */
final class CpuUnsupported implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    Machine.Hardware hardware = analysis.snapshot().machine().hardware();
    if (hardware == null || !Objects.equals(hardware.avx(), false)) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    for (Stack stack : analysis.gpuStacks()) {
      Version from = stack.framework().avxFrom();
      Release row = stack.build().row();
      if (from != null && row != null && row.version().isAtLeast(from)) {
        findings.add(
            Finding.error(
                    FindingId.CPU_UNSUPPORTED,
                    Subject.ofPackage(stack.name()),
                    Text.of("framework.avx", stack.label()))
                .evidence("cpu", hardware.cpu())
                .evidence("shows-as", "Illegal instruction")
                .remedy(Action.Advice.of(Text.of("framework.avx.fix")))
                .affects(stack.key())
                .build());
      }
    }
    return findings;
  }
}
