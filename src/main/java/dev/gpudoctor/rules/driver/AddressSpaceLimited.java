package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Rule;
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
                "host-memory-exhausted",
                "ulimit -v",
                Text.of(
                    "driver.address-space", analysis.snapshot().linuxOrUnknown().addressSpaceMib()))
            .evidence("shows-as", Text.of("driver.code", OUT_OF_MEMORY))
            .remedy(
                Action.Advice.of(
                    Text.of("driver.address-space.fix"), Command.run("ulimit", "-v", "unlimited")))
            .affects(analysis.everyStack())
            .build());
  }

  public static boolean stopsCuda(Analysis analysis) {
    return analysis.snapshot().linuxOrUnknown().addressSpaceMib() != null
        && Objects.equals(analysis.driver().result(), OUT_OF_MEMORY);
  }
}
