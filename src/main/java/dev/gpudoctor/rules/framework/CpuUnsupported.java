package dev.gpudoctor.rules.framework;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Stack;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Version;
import dev.gpudoctor.rules.Rule;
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
                    "cpu-unsupported",
                    stack.framework().name(),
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
