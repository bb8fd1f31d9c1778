package dev.gpudoctor.plan;

import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Fix;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A remedy as far as it has been worked out: the machine after it, its steps, and how sure its
 * effect is.
 */
public record Trial(Snapshot snapshot, List<Fix.Step> steps, Fix.Confidence confidence) {
  public static Trial on(Snapshot snapshot) {
    return new Trial(snapshot, List.of(), Fix.Confidence.SIMULATED);
  }

  public Trial then(Snapshot changed, Fix.Confidence sure, Fix.Step step) {
    List<Fix.Step> all = new ArrayList<>(steps);
    all.add(step);
    return new Trial(changed, all, Collections.max(List.of(confidence, sure)));
  }

  /** Adds a step whose effect cannot be worked out. */
  public Trial unchecked(Fix.Reach reach, Text description, List<Command> commands) {
    return then(snapshot, Fix.Confidence.UNCHECKED, new Fix.Step(reach, description, commands));
  }
}
