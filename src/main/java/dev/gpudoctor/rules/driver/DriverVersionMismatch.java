package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.DriverState;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.SearchEdits;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The driver's library and its kernel module come from different releases. */
final class DriverVersionMismatch implements Rule {
  private static final FindingId ID = FindingId.DRIVER_VERSION_MISMATCH;
  private static final int MISMATCH = 803;
  private static final int COMPAT_NOT_SUPPORTED = 804;

  @Override
  public List<Finding> check(Analysis analysis) {
    List<Finding> findings = new ArrayList<>();
    for (DriverUse use : DriverUse.all(analysis)) {
      if (isMismatched(analysis, use)) {
        findings.add(describe(analysis, use));
      }
    }
    if (findings.isEmpty() && isReported(analysis)) {
      findings.add(
          Finding.warning(ID, Subject.tool("nvidia-smi"), Text.of("driver.mismatch.nvml"))
              .evidence("nvidia-smi", analysis.driver().smiFailure())
              .remedy(reboot(analysis))
              .build());
    }
    return findings;
  }

  static boolean isReported(Analysis analysis) {
    return String.valueOf(analysis.driver().smiFailure()).contains("version mismatch");
  }

  private static boolean isMismatched(Analysis analysis, DriverUse use) {
    DriverState driver = analysis.driver();
    Copy winner = use.binding().winner();
    Integer result = use.isSystemWide() ? driver.result() : null;
    if (result != null) {
      return result == MISMATCH
          || result == COMPAT_NOT_SUPPORTED
          || (result != 0 && isReported(analysis));
    }
    Version library = DriverState.versionOf(winner);
    Version running = driver.running();
    if (winner == null
        || library == null
        || running == null
        || analysis.snapshot().os() != Os.LINUX) {
      return isReported(analysis);
    }
    if (!running.isBelow(library)) {
      return !running.equals(library);
    }
    // A newer library is legal as the forward-compatibility package, on data centre GPUs.
    return isReported(analysis)
        || analysis.devices().all().stream().anyMatch(gpu -> gpu.name().contains("GeForce"));
  }

  private static Finding describe(Analysis analysis, DriverUse use) {
    DriverState driver = analysis.driver();
    Copy winner = use.binding().winner();
    Integer result = driver.result();
    boolean compat = Objects.equals(result, COMPAT_NOT_SUPPORTED) && !isReported(analysis);
    Finding.Builder finding =
        Finding.error(
                ID,
                Subject.driverLibrary(use.binding().name()),
                Text.of(compat ? "driver.mismatch.compat" : "driver.mismatch", use.consequence()))
            .evidence("module", driver.running())
            .evidence(
                "loads",
                winner == null ? null : Wording.copy(winner, DriverState.versionOf(winner)));
    for (Copy other : use.binding().others()) {
      Version version = DriverState.versionOf(other);
      if (DriverState.isReal(other)
          && (driver.running() == null || version == null || version.equals(driver.running()))) {
        finding
            .evidence("hides", Wording.copy(other, version))
            .remedy(SearchEdits.drop(winner))
            .remedy(SearchEdits.prefer(analysis, other));
        break;
      }
    }
    return finding
        .evidence("shows-as", result == null || result == 0 ? null : Text.of("driver.code", result))
        .evidence("nvidia-smi", driver.smiFailure())
        .remedy(reboot(analysis))
        .affects(Wording.keys(use.programs()))
        .build();
  }

  private static Action reboot(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    if (snapshot.isContainer() || snapshot.os() != Os.LINUX) {
      return Action.Advice.of(
          Text.of(
              snapshot.isContainer()
                  ? "driver.mismatch.fix.container"
                  : "driver.mismatch.fix.windows"));
    }
    Version library = DriverState.versionOf(analysis.driver().library().winner());
    Version running = analysis.driver().running();
    List<Version> built = snapshot.kernelOrUnknown().dkms();
    if (library != null
        && running != null
        && !library.equals(running)
        && built.equals(List.of(running))) {
      // The module on disk is the one that runs, so a reboot would change nothing.
      return new Action.InstallDriver(Math.max(library.major(), running.major()));
    }
    return Withheld.unlessShared(
        snapshot, Action.Advice.of(Text.of("driver.mismatch.fix"), Command.asRoot("reboot")));
  }
}
