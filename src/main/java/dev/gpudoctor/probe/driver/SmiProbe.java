package dev.gpudoctor.probe.driver;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.model.DriverFacts;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.probe.Programs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks nvidia-smi, with the quickest query first and older forms where that one is refused. */
public final class SmiProbe {
  private static final String FIELDS =
      "--query-gpu=index,name,uuid,pci.bus_id,driver_version,memory.total";
  private static final List<List<String>> QUERIES =
      List.of(
          List.of(FIELDS + ",compute_cap,mig.mode.current", "--format=csv"),
          List.of(FIELDS, "--format=csv"),
          List.of());

  /** Root's PATH often lacks these. */
  private static final List<String> PLACES =
      List.of(
          "/usr/lib/wsl/lib/nvidia-smi", "/usr/local/nvidia/bin/nvidia-smi", "/usr/bin/nvidia-smi");

  private SmiProbe() {}

  public static @Nullable TargetPath find(Host host, Programs programs) {
    TargetPath onPath = programs.first("nvidia-smi");
    return onPath != null
        ? onPath
        : PLACES.stream().map(TargetPath::of).filter(host::isExecutable).findFirst().orElse(null);
  }

  public static Fact<DriverFacts.Smi> read(Host host, Programs programs) {
    TargetPath program = find(host, programs);
    if (program == null) {
      return Fact.absent();
    }
    Fact<DriverFacts.Smi> best = Fact.unavailable("its output was not understood");
    for (List<String> query : QUERIES) {
      Fact<DriverFacts.Smi> answer = host.run(program, query).map(SmiOutput::parse);
      DriverFacts.Smi smi = answer.value();
      if (smi == null || smi.failure() != null || smi.driver() != null) {
        return answer;
      }
      best = smi.gpus().isEmpty() ? best : answer;
    }
    return best;
  }
}
