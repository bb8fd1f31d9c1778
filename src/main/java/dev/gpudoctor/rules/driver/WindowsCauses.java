package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.Devices;
import dev.gpudoctor.analysis.gpu.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.Source;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.InitCodes;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Why the Windows driver is of no use, on Windows itself or from WSL. */
final class WindowsCauses {
  private WindowsCauses() {}

  /** Null where nothing shows that it is missing or out of reach. */
  static Finding.@Nullable Builder absence(Analysis analysis) {
    WindowsFacts facts = analysis.snapshot().windows();
    Finding.Builder finding = null;
    if (facts != null && facts.wsl() != null) {
      finding = outOfReach(analysis, facts.wsl());
    } else if (facts != null && facts.adapters() != null) {
      finding = notInstalled(analysis, facts.adapters().found());
    }
    return finding != null ? finding : refusal(analysis);
  }

  static boolean isWsl1(Snapshot snapshot) {
    WindowsFacts facts = snapshot.windows();
    return facts != null && facts.wsl() != null && facts.wsl().generation() == 1;
  }

  private static Finding.@Nullable Builder outOfReach(Analysis analysis, WindowsFacts.Wsl wsl) {
    if (wsl.generation() == 1) {
      return Finding.error(FindingId.GPU_NOT_EXPOSED, Subject.GPU, Text.of("windows.wsl1"))
          .evidence("windows.label.kernel", analysis.snapshot().machine().kernel())
          .remedy(
              wsl.distribution() == null
                  ? Action.Advice.of(Text.of("windows.wsl1.fix.unnamed"))
                  : Action.Advice.of(
                      Text.of("windows.wsl1.fix"),
                      Command.run("wsl.exe", "--set-version", wsl.distribution(), 2)));
    }
    boolean container = analysis.snapshot().machine().container();
    if (!wsl.dxg()) {
      return Finding.error(FindingId.GPU_NOT_EXPOSED, Subject.GPU, Text.of("windows.no-dxg"))
          .evidence("missing", "/dev/dxg")
          .remedy(
              container
                  ? Action.Advice.of(Text.of("windows.no-dxg.fix.container"))
                  : Action.Advice.of(
                      Text.of("windows.no-dxg.fix"),
                      Command.run("wsl.exe", "--update"),
                      Command.run("wsl.exe", "--shutdown")));
    }
    TargetPath folder = WindowsFacts.Wsl.FOLDER.resolve("lib");
    String name = analysis.driver().library().name();
    Fact<Copy> library = analysis.folders().find(folder, name, Source.of(Source.Via.ELSEWHERE));
    return container || !library.isAbsent()
        ? null
        : Finding.error(
                FindingId.DRIVER_MISSING, Subject.DRIVER, Text.of("windows.wsl-driver-missing"))
            .evidence("missing", folder.resolve(name))
            .remedy(Action.Advice.of(Text.of("windows.wsl-driver-missing.fix")));
  }

  private static Finding.@Nullable Builder notInstalled(
      Analysis analysis, List<WindowsFacts.Adapter> adapters) {
    Binding library = analysis.driver().library();
    if (adapters.isEmpty()) {
      // An installed driver that was not asked may still serve a card that is no display adapter.
      boolean inDoubt =
          (library.winner() != null || library.unknown() != null)
              && analysis.driver().result() == null
              && analysis.driver().smiFailure() == null;
      return inDoubt
          ? null
          : Finding.error(FindingId.GPU_MISSING, Subject.GPU, Text.of("windows.gpu-missing"))
              .remedy(Action.Advice.of(Text.of("windows.gpu-missing.fix")));
    }
    List<Gpu> gpus =
        adapters.stream()
            .map(adapter -> analysis.matrix().gpus().byPciId(adapter.pciId()))
            .toList();
    Finding.Builder finding =
        Finding.error(FindingId.DRIVER_MISSING, Subject.DRIVER, Text.of("windows.driver-missing"))
            .remedy(Action.Advice.of(Text.of("windows.driver-missing.fix", gpus.get(0).name())));
    gpus.forEach(gpu -> finding.evidence("gpu", Wording.gpu(gpu)));
    return finding;
  }

  static Finding.@Nullable Builder refusal(Analysis analysis) {
    DriverState driver = analysis.driver();
    Integer result = driver.result();
    String complaint = Objects.requireNonNullElse(driver.smiFailure(), "");
    boolean masked =
        analysis.snapshot().variable(Devices.MASK) != null && !driver.wasAskedUnmasked();
    boolean idle =
        result == null
            ? complaint.contains("couldn't communicate") || complaint.startsWith("No devices")
            : result == InitCodes.NO_DEVICE && !masked;
    if (!idle
        && (result == null
            || result == InitCodes.NO_DEVICE
            || InitCodes.EXPLAINED_ELSEWHERE.contains(result))) {
      return null;
    }
    Finding.Builder finding =
        idle
            ? Finding.error(
                FindingId.DRIVER_NOT_LOADED, Subject.DRIVER, Text.of("windows.driver-idle"))
            : Finding.error(FindingId.GPU_FAULTED, Subject.GPU, Text.of("windows.driver-faulted"));
    return finding
        .evidence("installed", driver.version())
        .evidence("shows-as", result == null ? null : Text.of("windows.driver.code", result))
        .remedy(Action.Advice.of(Text.of("windows.driver-idle.fix")));
  }
}
