package dev.gpudoctor.rules;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Outcome;
import java.util.List;

/** Judges one thing. A rule does no I/O, holds no prose and names no framework. */
public interface Rule {
  List<? extends Outcome> check(Analysis analysis);
}
