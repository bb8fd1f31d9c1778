package dev.gpudoctor.rules.driver;

import dev.gpudoctor.rules.Rule;
import java.util.List;

/** The rules on the GPU and its driver. */
public final class DriverRules {
  private DriverRules() {}

  public static List<Rule> all() {
    return List.of(
        new WslLinuxDriver(),
        new DriverNotRunning(),
        new DriverLibraryUnusable(),
        new DriverVersionMismatch(),
        new AddressSpaceLimited(),
        new DriverRefuses(),
        new DriverUnfit(),
        new DriverTooOld(),
        new ImageRequirement(),
        new GpuMemoryHeld(),
        new NextKernelLacksModule(),
        new AptKeyOutdated(),
        new ContainerToolkitMissing());
  }
}
