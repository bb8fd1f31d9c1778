package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Devices;
import dev.gpudoctor.analysis.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.Source;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Gpu;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.model.WindowsFacts;
import dev.gpudoctor.rules.InitCodes;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.rules.driver.AddressSpaceLimited;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The Windows driver is missing, out of WSL's reach, or refuses to start. */
final class WindowsDriver implements Rule {

  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    if (analysis.snapshot().isDescribed()
        || WslLinuxDriver.wins(analysis)
        || AddressSpaceLimited.stopsCuda(analysis)) {
      return List.of();
    }
    DriverState driver = analysis.driver();
    WindowsFacts facts = analysis.snapshot().windows();
    WindowsFacts.Wsl wsl = facts == null ? null : facts.wsl();
    Finding.Builder finding = null;
    if (wsl != null && (wsl.generation() == 1 || !driver.isRunning())) {
      finding = outOfReach(analysis, wsl);
    } else if (facts != null && facts.adapters() != null && !driver.isRunning()) {
      finding = notInstalled(analysis, facts.adapters().found());
    }
    finding = finding != null ? finding : refusal(analysis);
    if (finding != null) {
      return List.of(
          finding
              .evidence("nvidia-smi", driver.smiFailure())
              .affects(analysis.everyStack())
              .build());
    }
    return driver.isRunning()
        ? List.of()
        : List.of(
            new Unchecked(
                Text.of("windows.driver.what"),
                Text.of("windows.driver.silent"),
                analysis.everyStack()));
  }

  private static Finding.@Nullable Builder outOfReach(Analysis analysis, WindowsFacts.Wsl wsl) {
    if (wsl.generation() == 1) {
      return Finding.error("gpu-not-exposed", "gpu", Text.of("windows.wsl1"))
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
      return Finding.error("gpu-not-exposed", "gpu", Text.of("windows.no-dxg"))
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
        : Finding.error("driver-missing", "driver", Text.of("windows.wsl-driver-missing"))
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
          : Finding.error("gpu-missing", "gpu", Text.of("windows.gpu-missing"))
              .remedy(Action.Advice.of(Text.of("windows.gpu-missing.fix")));
    }
    List<Gpu> gpus =
        adapters.stream()
            .map(adapter -> analysis.matrix().gpus().byPciId(adapter.pciId()))
            .toList();
    Finding.Builder finding =
        Finding.error("driver-missing", "driver", Text.of("windows.driver-missing"))
            .remedy(Action.Advice.of(Text.of("windows.driver-missing.fix", gpus.get(0).name())));
    gpus.forEach(gpu -> finding.evidence("gpu", Wording.gpu(gpu)));
    return finding;
  }

  private static Finding.@Nullable Builder refusal(Analysis analysis) {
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
            ? Finding.error("driver-not-loaded", "driver", Text.of("windows.driver-idle"))
            : Finding.error("gpu-faulted", "gpu", Text.of("windows.driver-faulted"));
    return finding
        .evidence("installed", driver.version())
        .evidence("shows-as", result == null ? null : Text.of("windows.driver.code", result))
        .remedy(Action.Advice.of(Text.of("windows.driver-idle.fix")));
  }
}
