package dev.gpudoctor.probe.windows;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.WindowsFacts;

/** Reads what only Windows and WSL have. */
public final class WindowsProbe {
  private WindowsProbe() {}

  /** Whether the snapshot keeps this variable, beside the fixed list. */
  public static boolean keepsVariable(String name) {
    return name.startsWith("CUDA_PATH_V");
  }

  public static Fact<WindowsFacts> read(Host host, Machine machine) {
    return Fact.absent();
  }
}
