package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.KernelFacts;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import org.jspecify.annotations.Nullable;

/** The open kernel modules cannot drive old GPUs, nor the proprietary ones new GPUs. */
final class ModuleKind {
  private static final Version FIRST_THAT_NEEDS_OPEN = Version.of(10, 0);

  private ModuleKind() {}

  /** Null where the installed kind fits, or is not known. */
  static Finding.@Nullable Builder misfit(Analysis analysis, Gpu gpu) {
    Boolean open = isOpen(analysis.snapshot());
    Version capability = gpu.capability();
    if (open == null
        || capability == null
        || (open
            ? capability.isAtLeast(Gpu.FIRST_WITH_OPEN_MODULES)
            : capability.isBelow(FIRST_THAT_NEEDS_OPEN))) {
      return null;
    }
    return Finding.error(
            FindingId.DRIVER_NOT_LOADED,
            Subject.DRIVER,
            Text.of(open ? "driver.needs-proprietary" : "driver.needs-open", gpu.name()))
        .remedy(new Action.InstallDriver(0));
  }

  private static @Nullable Boolean isOpen(Snapshot snapshot) {
    DriverFacts.KernelModule running = snapshot.driver().kernelModule().value();
    if (running != null) {
      return running.open();
    }
    KernelFacts kernel = snapshot.kernelOrUnknown();
    KernelFacts.Trouble trouble = kernel.troubleOrUnknown();
    TargetPath file = kernel.running().map(installed -> installed.module().value()).value();
    if (trouble.logged("not supported by open") != null
        || String.valueOf(file).contains("-open")
        || trouble.packages().keySet().stream().anyMatch(name -> name.contains("-open"))) {
      return true;
    }
    // Other package names serve both kinds.
    boolean proprietary =
        trouble.logged("requires use of the NVIDIA open") != null
            || trouble.packages().keySet().stream()
                .anyMatch(
                    name -> name.matches("nvidia-(kernel-dkms|(dkms|driver)-\\d+(-server)?)"));
    return proprietary ? false : null;
  }
}
