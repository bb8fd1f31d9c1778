package dev.gpudoctor.fix;

import dev.gpudoctor.finding.Diagnosis;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.Fix;
import dev.gpudoctor.finding.Severity;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The fixes of all findings as one plan, the least invasive step first.
 *
 * @param unfixed the errors and warnings that no step cures
 */
public record RepairPlan(
    List<Fix.Step> steps, Fix.Confidence confidence, List<Finding> fixed, List<Finding> unfixed) {
  /** The planner has judged each fix on top of those before it, so their sum is judged too. */
  public static RepairPlan of(Diagnosis diagnosis) {
    Set<Fix.Step> steps = new LinkedHashSet<>();
    Fix.Confidence confidence = Fix.Confidence.SIMULATED;
    List<Finding> fixed = new ArrayList<>();
    List<Finding> unfixed = new ArrayList<>();
    for (Finding finding : diagnosis.findings()) {
      Fix fix = finding.fix();
      if (fix != null) {
        steps.addAll(fix.steps());
        confidence = Collections.max(List.of(confidence, fix.confidence()));
        fixed.add(finding);
      } else if (finding.severity() != Severity.NOTE && finding.causedBy().isEmpty()) {
        unfixed.add(finding);
      }
    }
    return new RepairPlan(
        steps.stream().sorted(Comparator.comparing(Fix.Step::reach)).toList(),
        confidence,
        fixed,
        unfixed);
  }

  public List<Fix.Step> variableSteps() {
    return steps.stream().filter(step -> step.reach() == Fix.Reach.VARIABLE).toList();
  }
}
