package dev.gpudoctor.rules;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.Program;
import dev.gpudoctor.finding.Diagnosis;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.driver.DriverRules;
import dev.gpudoctor.rules.framework.FrameworkRules;
import dev.gpudoctor.rules.library.LibraryRules;
import dev.gpudoctor.rules.matlab.MatlabRules;
import dev.gpudoctor.rules.setting.SettingRules;
import dev.gpudoctor.rules.toolkit.ToolkitRules;
import dev.gpudoctor.rules.verdict.Verdicts;
import dev.gpudoctor.rules.windows.WindowsRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Runs every rule, and orders the outcome. */
public final class Judge {
  /** From the hardware up, which is also the order of causes before their symptoms. */
  private static final List<Rule> RULES =
      Stream.of(
              List.<Rule>of(new CutOff()),
              FrameworkRules.installability(),
              DriverRules.all(),
              WindowsRules.all(),
              SettingRules.all(),
              FrameworkRules.all(),
              LibraryRules.all(),
              ToolkitRules.all(),
              MatlabRules.all(),
              List.<Rule>of(new SkippedProbes()))
          .flatMap(List::stream)
          .toList();

  private Judge() {}

  public static Diagnosis judge(Analysis analysis) {
    List<Finding> findings = new ArrayList<>();
    List<Unchecked> unchecked = new ArrayList<>();
    for (Rule rule : RULES) {
      for (Outcome outcome : rule.apply(analysis)) {
        if (outcome instanceof Finding finding) {
          findings.add(finding);
        } else {
          unchecked.add((Unchecked) outcome);
        }
      }
    }
    findings.sort(Comparator.comparing(Finding::severity, Comparator.reverseOrder()));
    List<Diagnosis.Verdict> verdicts = new ArrayList<>();
    for (Program program : analysis.programs()) {
      verdicts.add(Verdicts.of(analysis, program, findings, unchecked));
    }
    verdicts.forEach(
        verdict ->
            unchecked.addAll(Verdicts.untold(analysis.program(verdict.key()), verdict, unchecked)));
    return new Diagnosis(verdicts, findings, unchecked);
  }
}
