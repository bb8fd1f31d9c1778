package dev.gpudoctor.probe;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.snapshot.TargetPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The processor and the memory. On Linux two short reads spare the start-up of OSHI. */
final class HardwareProbe {
  private static final int FIRST_PROCESSOR_BYTES = 4 << 10;
  private static final List<String> LEVELS =
      List.of(
          "cx16 lahf_lm popcnt sse4_1 sse4_2 ssse3",
          "avx avx2 bmi1 bmi2 f16c fma abm movbe xsave",
          "avx512f avx512bw avx512cd avx512dq avx512vl");

  private HardwareProbe() {}

  static Fact<Machine.Hardware> read(Host host) {
    if (host.isWindows()) {
      return host.hardware();
    }
    Map<String, String> cpu = fields(host, "/proc/cpuinfo");
    List<String> flags = List.of(cpu.getOrDefault("flags", "").split(" "));
    List<String> hwcaps = new ArrayList<>();
    for (int i = 0;
        i < LEVELS.size() && flags.containsAll(List.of(LEVELS.get(i).split(" ")));
        i++) {
      hwcaps.add(0, "x86-64-v" + (i + 2));
    }
    String kibibytes = fields(host, "/proc/meminfo").getOrDefault("MemTotal", "0").split(" ")[0];
    return Fact.of(
        new Machine.Hardware(
            cpu.get("model name"),
            cpu.containsKey("flags") ? flags.contains("avx") : null,
            hwcaps,
            Long.parseLong(kibibytes) << 10));
  }

  private static Map<String, String> fields(Host host, String file) {
    return KeyValues.parse(
        host.readText(TargetPath.of(file), FIRST_PROCESSOR_BYTES).orElse(""), ':');
  }
}
