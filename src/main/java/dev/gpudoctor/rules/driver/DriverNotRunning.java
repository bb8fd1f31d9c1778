package dev.gpudoctor.rules.driver;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.Landmark;
import dev.gpudoctor.snapshot.LinuxFacts;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * No kernel driver answers: there is no GPU, no driver, or one that cannot or does not serve it.
 */
final class DriverNotRunning implements Rule.OfRealMachine {
  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    if (!applies(analysis)) {
      return List.of();
    }
    Finding.Builder finding = cause(analysis);
    if (finding != null) {
      return List.of(DriverRefuses.complete(analysis, finding));
    }
    Text doubt =
        analysis.snapshot().os() == Os.LINUX
            ? requireNonNull(doubt(analysis))
            : Text.of("windows.driver.silent");
    return List.of(
        new Unchecked(Text.of("driver.what"), doubt, Link.DRIVER, analysis.everyProgram()));
  }

  /** The id of this rule's finding, for the rules whose findings are its symptoms. */
  static @Nullable FindingId id(Analysis analysis) {
    Finding.Builder finding = applies(analysis) ? cause(analysis) : null;
    return finding == null ? null : finding.build().id();
  }

  private static Finding.@Nullable Builder cause(Analysis analysis) {
    if (analysis.snapshot().os() != Os.LINUX) {
      return WindowsCauses.absence(analysis);
    }
    return doubt(analysis) == null ? linuxCause(analysis) : null;
  }

  private static boolean applies(Analysis analysis) {
    DriverState driver = analysis.driver();
    Integer result = driver.result();
    // Any other code comes from a driver that has found something to refuse.
    boolean refusal =
        result != null
            && !List.of(0, 34, 100, 101).contains(result)
            && analysis.devices().all().isEmpty();
    if (AddressSpaceLimited.stopsCuda(analysis) || WslLinuxDriver.wins(analysis)) {
      return false;
    }
    return analysis.snapshot().os() == Os.LINUX
        ? !driver.isRunning() && !refusal && !DriverVersionMismatch.isReported(analysis)
        : !driver.isRunning() || WindowsCauses.isWsl1(analysis.snapshot());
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
      return Text.of("driver.silent", Reason.text(reason));
    }
    boolean noModule = !analysis.devices().all().isEmpty() && facts.kernelModule().isAbsent();
    return isInstalled(analysis) && !noModule ? Text.of("driver.not-asked") : null;
  }

  private static boolean isInstalled(Analysis analysis) {
    Binding library = analysis.driver().library();
    return Stream.concat(Stream.ofNullable(library.winner()), library.others().stream())
        .anyMatch(DriverState::isReal);
  }

  private static Finding.Builder linuxCause(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    List<Gpu> gpus = analysis.devices().all();
    boolean jetson = snapshot.linuxOrUnknown().has(Landmark.JETSON);
    // Jetson's GPU is on no PCI bus.
    if (gpus.isEmpty() && snapshot.driver().pci().isPresent() && !jetson) {
      return Finding.error(FindingId.GPU_MISSING, Subject.GPU, Text.of("driver.gpu-missing"))
          .evidence("pci", Text.of("driver.gpu-missing.pci"))
          .remedy(Withheld.elsewhere(snapshot));
    }
    Finding.Builder finding;
    if (snapshot.isContainer()) {
      finding = Withheld.byContainer(snapshot);
    } else if (isPassedThrough(snapshot)) {
      finding =
          Finding.error(FindingId.GPU_NOT_EXPOSED, Subject.GPU, Text.of("driver.vfio"))
              .remedy(Action.Advice.of(Text.of("driver.vfio.fix")));
    } else if (!isInstalled(analysis) || jetson) {
      finding =
          Finding.error(
                  isInstalled(analysis) ? FindingId.DRIVER_NOT_LOADED : FindingId.DRIVER_MISSING,
                  Subject.DRIVER,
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
