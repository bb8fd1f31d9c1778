package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.DriverFacts;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Gpu;
import dev.gpudoctor.model.Landmark;
import dev.gpudoctor.model.LinuxFacts;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * No kernel driver answers: there is no GPU, no driver, or one that cannot or does not serve it.
 */
final class DriverNotRunning implements Rule {
  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    if (!applies(analysis)) {
      return List.of();
    }
    Text doubt = doubt(analysis);
    if (doubt != null) {
      return List.of(new Unchecked(Text.of("driver.what"), doubt, analysis.everyStack()));
    }
    Finding.Builder finding = cause(analysis);
    return List.of(
        finding
            .evidence("nvidia-smi", analysis.driver().smiFailure())
            .affects(analysis.everyStack())
            .build());
  }

  /** The id of this rule's finding, for the rules whose findings are its symptoms. */
  static @Nullable String id(Analysis analysis) {
    return applies(analysis) && doubt(analysis) == null ? cause(analysis).build().id() : null;
  }

  private static boolean applies(Analysis analysis) {
    DriverState driver = analysis.driver();
    Integer result = driver.result();
    // Any other code comes from a driver that has found something to refuse.
    boolean refusal =
        result != null
            && !List.of(0, 34, 100, 101).contains(result)
            && analysis.devices().all().isEmpty();
    return analysis.snapshot().os() == Os.LINUX
        && !driver.isRunning()
        && !refusal
        && !AddressSpaceLimited.stopsCuda(analysis)
        && !DriverVersionMismatch.isReported(analysis)
        && !analysis.snapshot().isDescribed();
  }

  /**
   * Sandboxes and WSL show no PCI device, so without a word from an installed driver nothing is
   * known.
   */
  private static @Nullable Text doubt(Analysis analysis) {
    DriverState driver = analysis.driver();
    DriverFacts facts = analysis.snapshot().driver();
    Binding library = driver.library();
    if (analysis.snapshot().linuxOrUnknown().mounted()
        && !(facts.pci().isPresent() && facts.kernelModule().isAbsent())) {
      return Text.of("driver.not-live");
    }
    LinuxFacts linux = analysis.snapshot().linuxOrUnknown();
    // Inside a container a driver must never be installed.
    if (!isInstalled(analysis)
        && !analysis.devices().all().isEmpty()
        && !analysis.snapshot().isContainer()
        && !linux.lacks(Landmark.CONTAINER)) {
      return Text.of("unread.container");
    }
    if (driver.smiFailure() != null) {
      return null;
    }
    boolean answered =
        driver.result() != null && library.winner() != null && DriverState.isReal(library.winner());
    if (answered) {
      return null;
    }
    String reason = library.unknown() != null ? library.unknown() : facts.smi().unavailable();
    if (reason != null) {
      return Text.of("driver.silent", reason);
    }
    boolean noModule = !analysis.devices().all().isEmpty() && facts.kernelModule().isAbsent();
    return isInstalled(analysis) && !noModule ? Text.of("driver.not-asked") : null;
  }

  private static boolean isInstalled(Analysis analysis) {
    Binding library = analysis.driver().library();
    return Stream.concat(Stream.ofNullable(library.winner()), library.others().stream())
        .anyMatch(DriverState::isReal);
  }

  private static Finding.Builder cause(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    List<Gpu> gpus = analysis.devices().all();
    boolean jetson = snapshot.linuxOrUnknown().has(Landmark.JETSON);
    // Jetson's GPU is on no PCI bus.
    if (gpus.isEmpty() && snapshot.driver().pci().isPresent() && !jetson) {
      return Finding.error("gpu-missing", "gpu", Text.of("driver.gpu-missing"))
          .evidence("pci", Text.of("driver.gpu-missing.pci"))
          .remedy(Withheld.elsewhere(snapshot));
    }
    Finding.Builder finding;
    if (snapshot.isContainer()) {
      finding = Withheld.byContainer(snapshot);
    } else if (isPassedThrough(snapshot)) {
      finding =
          Finding.error("gpu-not-exposed", "gpu", Text.of("driver.vfio"))
              .remedy(Action.Advice.of(Text.of("driver.vfio.fix")));
    } else if (!isInstalled(analysis) || jetson) {
      finding =
          Finding.error(
                  isInstalled(analysis) ? "driver-not-loaded" : "driver-missing",
                  "driver",
                  Text.of(isInstalled(analysis) ? "driver.not-loaded" : "driver.missing"))
              .evidence("module", IdleModule.rival(snapshot))
              .remedy(new Action.InstallDriver(0));
    } else {
      Finding.Builder unfit = DriverUnfit.forEveryGpu(analysis);
      finding =
          (unfit != null ? unfit : new IdleModule(analysis).explain())
              .evidence("installed", analysis.driver().version());
    }
    gpus.forEach(gpu -> finding.evidence("gpu", withArchitecture(analysis, gpu)));
    return finding;
  }

  private static boolean isPassedThrough(Snapshot snapshot) {
    List<DriverFacts.PciDevice> cards = snapshot.driver().pci().orElse(List.of());
    return !cards.isEmpty()
        && cards.stream()
            .allMatch(
                card ->
                    "vfio-pci".equals(card.boundDriver()) || "pci-stub".equals(card.boundDriver()));
  }

  private static Text withArchitecture(Analysis analysis, Gpu gpu) {
    return analysis.matrix().gpus().byDriverName(gpu.name()).stream()
        .filter(model -> model.capability().equals(gpu.capability()))
        .findFirst()
        .map(model -> Text.of("driver.gpu", gpu.name(), model.architecture(), model.capability()))
        .orElse(Wording.gpu(gpu));
  }
}
