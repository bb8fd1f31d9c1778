package dev.gpudoctor.rules;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Outcome;
import java.util.List;

/** Judges one thing. A rule does no I/O, holds no prose and names no framework. */
public interface Rule {
  List<? extends Outcome> check(Analysis analysis);

  default List<? extends Outcome> apply(Analysis analysis) {
    return this instanceof OfRealMachine && analysis.snapshot().isDescribed()
        ? List.of()
        : check(analysis);
  }

  /** A rule on what only a probed machine shows. */
  interface OfRealMachine extends Rule {}
}
