package dev.gpudoctor.rules.setting;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.Remedy;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.snapshot.LinuxFacts;
import dev.gpudoctor.text.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Names the lines that made the settings which a finding would change. */
public final class Origins {
  private Origins() {}

  public static Finding traced(Analysis analysis, Finding finding) {
    Set<LinuxFacts.Origin> found = new LinkedHashSet<>();
    for (Remedy remedy : finding.remedies()) {
      for (Action action : remedy.actions()) {
        if (action instanceof Action.RemovePath remove) {
          found.addAll(of(analysis, remove.variable(), remove.entry()));
        } else if (action instanceof Action.SetVariable set) {
          found.addAll(of(analysis, set.variable(), analysis.snapshot().variable(set.variable())));
        }
      }
    }
    if (finding.subject().kind() == Subject.Kind.VARIABLE) {
      String variable = finding.subject().name();
      found.addAll(of(analysis, variable, analysis.snapshot().variable(variable)));
    }
    if (found.isEmpty()) {
      return finding;
    }
    Finding.Builder traced = finding.toBuilder();
    found.forEach(
        origin ->
            traced.evidence(
                "setting.label.origin",
                Text.of("setting.origin", origin.file(), origin.line(), origin.variable())));
    return traced.build();
  }

  private static List<LinuxFacts.Origin> of(
      Analysis analysis, String variable, @Nullable String entry) {
    return analysis.snapshot().linuxOrUnknown().origins().stream()
        .filter(
            origin ->
                origin.variable().equals(variable)
                    && entry != null
                    && origin.entries().contains(entry))
        .toList();
  }
}
