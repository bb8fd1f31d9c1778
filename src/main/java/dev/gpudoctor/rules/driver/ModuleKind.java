package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.DriverFacts;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Gpu;
import dev.gpudoctor.model.KernelFacts;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Version;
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
            "driver-not-loaded",
            "driver",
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
