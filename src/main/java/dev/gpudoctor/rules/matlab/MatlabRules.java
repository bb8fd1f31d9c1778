package dev.gpudoctor.rules.matlab;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.MatlabFacts;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rules on MATLAB and MatConvNet. */
public final class MatlabRules {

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

  /** The advice to compile this program anew; null where it is no MEX file, or nothing can. */
  public static @Nullable Action recompile(Analysis analysis, String program) {
    MatlabFacts facts = analysis.snapshot().matlab();
    MatlabFacts.MatConvNet sources = facts == null ? null : facts.matconvnet();
    String call =
        facts == null || sources == null || !sources.key().equals(program)
            ? null
            : new MatConvNetBuild(analysis, facts, sources).call();
    return call == null ? null : Action.Advice.of(Text.of("matlab.compile.fix", call));
  }
}
