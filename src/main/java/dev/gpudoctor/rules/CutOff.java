package dev.gpudoctor.rules;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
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
    Map<String, String> unseen = new LinkedHashMap<>();
    DriverState driver = analysis.driver();
    String call = analysis.snapshot().driver().answers().unavailable();
    String smi = analysis.snapshot().driver().smi().unavailable();
    // Where nvidia-smi has a complaint, the rules on the driver name the cause.
    boolean late =
        driver.smiFailure() == null
            && (Reason.LATE.ends(call) || (Reason.LATE.ends(smi) && driver.result() == null));
    if (late && isInstalled(analysis)) {
      findings.add(
          Finding.error(FindingId.DRIVER_UNRESPONSIVE, Subject.DRIVER, Text.of("unread.driver"))
              .evidence("unread.label.call", call == null ? null : Reason.text(call))
              .evidence("nvidia-smi", smi == null ? null : Reason.text(smi))
              .remedy(Action.Advice.of(Text.of("unread.driver.fix")))
              .build());
    } else if (late || Reason.DIED.stored().equals(call)) {
      unseen.put("unread.gpu", String.valueOf(call != null ? call : smi));
    }
    Map<String, String> skipped = analysis.snapshot().skipped();
    unseen.put("unread.environment", skipped.getOrDefault(Snapshot.PYTHON, ""));
    unseen.put("unread.libraries", skipped.getOrDefault(Snapshot.LIBRARIES, lateLibrary(analysis)));
    unseen
        .values()
        .removeIf(reason -> !Reason.LATE.ends(reason) && !reason.equals(Reason.DIED.stored()));
    if (!unseen.isEmpty()) {
      Finding.Builder finding =
          Finding.error(
              FindingId.CHECK_INCOMPLETE,
              Subject.other("check"),
              Text.of("unread.incomplete", unseen.keySet().stream().map(Text::of).toList()));
      unseen.values().stream()
          .distinct()
          .forEach(reason -> finding.evidence("why", Reason.text(reason)));
      findings.add(
          finding
              .remedy(
                  Action.Advice.of(
                      Text.of(
                          unseen.containsValue(Reason.DIED.stored())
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
    return analysis.gpuPrograms().stream()
        .flatMap(program -> program.loading().bindings().stream())
        .filter(binding -> binding.need().isRequired() || !binding.importers().isEmpty())
        .map(Binding::unknown)
        .filter(Reason.LATE::ends)
        .findFirst()
        .orElse("");
  }
}
