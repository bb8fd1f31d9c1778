package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Objects;

/** CUDA reserves far more addresses than it uses memory, and {@code ulimit -v} refuses them. */
public final class AddressSpaceLimited implements Rule {
  private static final int OUT_OF_MEMORY = 2;

  @Override
  public List<Finding> check(Analysis analysis) {
    if (!stopsCuda(analysis)) {
      return List.of();
    }
    return List.of(
        Finding.error(
                FindingId.HOST_MEMORY_EXHAUSTED,
                Subject.other("ulimit -v"),
                Text.of(
                    "driver.address-space", analysis.snapshot().linuxOrUnknown().addressSpaceMib()))
            .evidence("shows-as", Text.of("driver.code", OUT_OF_MEMORY))
            .remedy(
                Action.Advice.of(
                    Text.of("driver.address-space.fix"), Command.run("ulimit", "-v", "unlimited")))
            .affects(analysis.everyProgram())
            .build());
  }

  public static boolean stopsCuda(Analysis analysis) {
    return analysis.snapshot().linuxOrUnknown().addressSpaceMib() != null
        && Objects.equals(analysis.driver().result(), OUT_OF_MEMORY);
  }
}
