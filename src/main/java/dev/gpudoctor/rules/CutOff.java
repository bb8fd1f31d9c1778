package dev.gpudoctor.rules;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.DriverFacts;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A check that did not get to see the GPU or the active environment is no pass. These findings say
 * only what was seen, so they make no framework's verdict "fails".
 */
final class CutOff implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    List<Finding> findings = new ArrayList<>();
    Map<Text, String> unseen = new LinkedHashMap<>();
    DriverState driver = analysis.driver();
    String call = analysis.snapshot().driver().answers().unavailable();
    String smi = analysis.snapshot().driver().smi().unavailable();
    // Where nvidia-smi has a complaint, the rules on the driver name the cause.
    boolean late =
        driver.smiFailure() == null
            && (Fact.isLate(call) || (Fact.isLate(smi) && driver.result() == null));
    if (late && isInstalled(analysis)) {
      findings.add(
          Finding.error("driver-unresponsive", "driver", Text.of("unread.driver"))
              .evidence("unread.label.call", call)
              .evidence("nvidia-smi", smi)
              .remedy(Action.Advice.of(Text.of("unread.driver.fix")))
              .build());
    } else if (late || DriverFacts.DIED.equals(call)) {
      unseen.put(Text.of("unread.gpu"), String.valueOf(call != null ? call : smi));
    }
    Map<String, String> skipped = analysis.snapshot().skipped();
    unseen.put(Text.of("unread.environment"), skipped.getOrDefault(Snapshot.PYTHON, ""));
    unseen.put(
        Text.of("unread.libraries"),
        skipped.getOrDefault(Snapshot.LIBRARIES, lateLibrary(analysis)));
    unseen.values().removeIf(reason -> !Fact.isLate(reason) && !reason.equals(DriverFacts.DIED));
    if (!unseen.isEmpty()) {
      Finding.Builder finding =
          Finding.error(
              "check-incomplete",
              "check",
              Text.of("unread.incomplete", List.copyOf(unseen.keySet())));
      unseen.values().stream().distinct().forEach(reason -> finding.evidence("why", reason));
      findings.add(
          finding
              .remedy(
                  Action.Advice.of(
                      Text.of(
                          unseen.containsValue(DriverFacts.DIED)
                              ? "unread.crash.fix"
                              : "unread.incomplete.fix")))
              .build());
    }
    return findings;
  }

  private static boolean isInstalled(Analysis analysis) {
    return analysis.driver().isRunning()
        || analysis.driver().library().winner() != null
        || analysis.snapshot().machine().programs().containsKey("nvidia-smi");
  }

  private static String lateLibrary(Analysis analysis) {
    return analysis.gpuStacks().stream()
        .flatMap(stack -> stack.loading().bindings().stream())
        .filter(binding -> binding.need().isRequired() || !binding.importers().isEmpty())
        .map(Binding::unknown)
        .filter(Fact::isLate)
        .findFirst()
        .orElse("");
  }
}
