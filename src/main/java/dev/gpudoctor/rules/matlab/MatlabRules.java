package dev.gpudoctor.rules.matlab;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.MatlabFacts;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The rules on MATLAB and MatConvNet. */
public final class MatlabRules {
  /** Faults of the machine itself, which stop MatConvNet as they stop any framework. */
  private static final Set<String> MACHINE_FAULTS =
      Set.of(
          "gpu-missing",
          "gpu-not-exposed",
          "gpu-hidden",
          "gpu-faulted",
          "driver-missing",
          "driver-not-loaded",
          "driver-version-mismatch",
          "driver-drops-gpu",
          "fabric-manager-missing",
          "wsl-linux-driver");

  private MatlabRules() {}

  public static List<Rule> all() {
    return List.of(MatlabRules::check);
  }

  private static List<Outcome> check(Analysis analysis) {
    MatlabFacts facts = analysis.snapshot().matlab();
    List<Outcome> outcomes = new ArrayList<>();
    if (facts != null) {
      outcomes.addAll(new MatlabAgainstGpu(analysis, facts).check());
      if (facts.matconvnet() != null) {
        outcomes.addAll(new MatConvNetBuild(analysis, facts, facts.matconvnet()).check());
      }
    }
    return outcomes;
  }

  public static boolean stopsEveryProgram(Finding finding) {
    return MACHINE_FAULTS.contains(finding.id());
  }
}
