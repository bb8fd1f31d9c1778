package dev.gpudoctor.host;

import dev.gpudoctor.snapshot.Machine;
import java.util.List;
import java.util.Locale;
import oshi.SystemInfo;
import oshi.hardware.CentralProcessor;
import oshi.hardware.HardwareAbstractionLayer;

/** Apart from the host, so that OSHI's classes load only where they are used. */
final class OshiHardware {
  private OshiHardware() {}

  static Machine.Hardware read() {
    HardwareAbstractionLayer hardware = new SystemInfo().getHardware();
    CentralProcessor processor = hardware.getProcessor();
    // Windows before 10 20H1 does not report AVX, so a missing flag proves nothing.
    boolean avx =
        processor.getFeatureFlags().stream()
            .anyMatch(flag -> flag.toLowerCase(Locale.ROOT).contains("avx"));
    return new Machine.Hardware(
        processor.getProcessorIdentifier().getName().strip(),
        avx ? true : null,
        List.of(),
        hardware.getMemory().getTotal());
  }
}
