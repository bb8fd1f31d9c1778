package dev.gpudoctor.report;

import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.Remedy;
import dev.gpudoctor.snapshot.Installation;
import java.util.HashSet;
import java.util.Set;

/** The names of the variables, packages and libraries that a finding is about or would change. */
final class Concerns {
  private Concerns() {}

  static Set<String> of(Finding finding) {
    Set<String> names = new HashSet<>(finding.subject().names());
    finding.affects().forEach(key -> names.add(Installation.nameIn(key)));
    for (Remedy remedy : finding.remedies()) {
      for (Action action : remedy.actions()) {
        if (action instanceof Action.PrependPath prepend) {
          names.add(prepend.variable());
        } else if (action instanceof Action.RemovePath remove) {
          names.add(remove.variable());
        } else if (action instanceof Action.SetVariable set) {
          names.add(set.variable());
        } else if (action instanceof Action.ChangePackages change) {
          names.addAll(change.remove());
        }
      }
    }
    return names;
  }
}
