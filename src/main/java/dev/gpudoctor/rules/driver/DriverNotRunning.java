package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.DriverFacts;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Gpu;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.model.Version;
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
    if (gpus.isEmpty() && snapshot.os() == Os.LINUX && snapshot.driver().pci().isPresent()) {
      return Finding.error("gpu-missing", "gpu", Text.of("driver.gpu-missing"))
          .evidence("pci", Text.of("driver.gpu-missing.pci"))
          .remedy(Action.Advice.of(Text.of("driver.gpu-missing.fix")));
    }
    Finding.Builder finding;
    if (snapshot.machine().container()) {
      finding = notExposed();
    } else if (!isInstalled(analysis)) {
      finding =
          Finding.error("driver-missing", "driver", Text.of("driver.missing"))
              .remedy(new Action.InstallDriver(0));
    } else {
      finding = installedButIdle(analysis, gpus);
    }
    gpus.forEach(gpu -> finding.evidence("gpu", Wording.gpu(gpu)));
    return finding;
  }

  static Finding.Builder notExposed() {
    return Finding.error("gpu-not-exposed", "gpu", Text.of("driver.not-exposed"))
        .remedy(Action.Advice.of(Text.of("driver.not-exposed.fix")));
  }

  private static Finding.Builder installedButIdle(Analysis analysis, List<Gpu> gpus) {
    Version version = analysis.driver().version();
    Rows.Branch branch = version == null ? null : analysis.matrix().branch(version);
    if (branch != null
        && !gpus.isEmpty()
        && gpus.stream()
            .allMatch(
                gpu ->
                    gpu.capability() != null && gpu.capability().isBelow(branch.minCapability()))) {
      return Finding.error(
              "driver-drops-gpu", "driver", Text.of("driver.drops", version, gpus.get(0).name()))
          .evidence("supports", Text.of("driver.drops.range", branch.minCapability()))
          .remedy(new Action.InstallDriver(0));
    }
    return Finding.error("driver-not-loaded", "driver", Text.of("driver.not-loaded"))
        .evidence("installed", version)
        .remedy(
            Action.Advice.of(
                Text.of("driver.not-loaded.fix"), Command.asRoot("modprobe", "nvidia")));
  }
}
