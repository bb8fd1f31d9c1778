package dev.gpudoctor.rules;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Stack;
import dev.gpudoctor.model.Diagnosis;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.MatlabFacts;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.rules.driver.DriverRules;
import dev.gpudoctor.rules.framework.FrameworkRules;
import dev.gpudoctor.rules.library.LibraryRules;
import dev.gpudoctor.rules.matlab.MatlabRules;
import dev.gpudoctor.rules.setting.SettingRules;
import dev.gpudoctor.rules.toolkit.ToolkitRules;
import dev.gpudoctor.rules.windows.WindowsRules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs every rule, and orders the outcome. */
public final class Judge {
  /** From the hardware up, which is also the order of causes before their symptoms. */
  private static final List<Rule> RULES =
      Stream.of(
              List.<Rule>of(new CutOff()),
              FrameworkRules.installability(),
              WindowsRules.all(),
              DriverRules.all(),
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
      for (Outcome outcome : rule.check(analysis)) {
        if (outcome instanceof Finding finding) {
          findings.add(finding);
        } else {
          unchecked.add((Unchecked) outcome);
        }
      }
    }
    findings.sort(Comparator.comparing(Finding::severity, Comparator.reverseOrder()));
    List<Diagnosis.Verdict> verdicts = new ArrayList<>();
    for (Stack stack : analysis.stacks()) {
      TargetPath prefix = analysis.snapshot().isDescribed() ? null : stack.environment().prefix();
      verdicts.add(
          new Diagnosis.Verdict(
              stack.key(),
              stack.framework().name(),
              stack.build().version(),
              prefix,
              state(stack.key(), Objects.equals(stack.build().gpu(), false), findings, unchecked)));
    }
    MatlabFacts matlab = analysis.snapshot().matlab();
    if (matlab != null && matlab.matconvnet() != null) {
      verdicts.add(verdict(analysis, matlab.matconvnet(), findings, unchecked));
    }
    return new Diagnosis(verdicts, findings, unchecked);
  }

  private static Diagnosis.Verdict verdict(
      Analysis analysis,
      MatlabFacts.MatConvNet sources,
      List<Finding> findings,
      List<Unchecked> unchecked) {
    boolean stopped =
        findings.stream()
            .anyMatch(
                finding ->
                    finding.severity() == Severity.ERROR && MatlabRules.stopsEveryProgram(finding));
    Diagnosis.GpuState state = state(sources.key(), stopped, findings, unchecked);
    return new Diagnosis.Verdict(
        sources.key(),
        MatlabFacts.MatConvNet.NAME,
        sources.version(),
        sources.root(),
        state == Diagnosis.GpuState.WORKS && !analysis.driver().isRunning()
            ? Diagnosis.GpuState.UNKNOWN
            : state);
  }

  private static Diagnosis.GpuState state(
      String key, boolean hopeless, List<Finding> findings, List<Unchecked> unchecked) {
    boolean broken =
        findings.stream()
            .anyMatch(
                finding -> finding.severity() == Severity.ERROR && finding.affects().contains(key));
    if (broken || hopeless) {
      return Diagnosis.GpuState.FAILS;
    }
    return unchecked.stream().anyMatch(gap -> gap.affects().contains(key))
        ? Diagnosis.GpuState.UNKNOWN
        : Diagnosis.GpuState.WORKS;
  }
}
