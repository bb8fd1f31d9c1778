package dev.gpudoctor.probe.driver;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Programs;
import dev.gpudoctor.probe.windows.DisplayAdapters;
import dev.gpudoctor.probe.windows.WindowsPlaces;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.text.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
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
      List.of("/usr/local/nvidia/bin/nvidia-smi", "/usr/bin/nvidia-smi");

  private SmiProbe() {}

  public static @Nullable TargetPath find(Host host, Programs programs) {
    return candidates(host, programs).stream().findFirst().orElse(null);
  }

  /** The driver's own copy comes first where an older install may have left another on PATH. */
  private static List<TargetPath> candidates(Host host, Programs programs) {
    List<TargetPath> all = new ArrayList<>();
    if (host.isWindows()) {
      all.addAll(WindowsPlaces.nvidiaSmi(host));
    } else {
      all.add(WindowsFacts.Wsl.FOLDER.resolve("lib/nvidia-smi"));
    }
    all.addAll(programs.all("nvidia-smi"));
    if (!host.isWindows()) {
      PLACES.forEach(place -> all.add(TargetPath.of(place)));
    }
    return all.stream().distinct().filter(host::isExecutable).toList();
  }

  public static Fact<DriverFacts.Smi> read(Host host, Programs programs) {
    List<TargetPath> candidates = candidates(host, programs);
    Fact<DriverFacts.Smi> first =
        candidates.isEmpty() ? Fact.absent() : ask(host, candidates.get(0));
    if (!host.isWindows() || namesDriver(first)) {
      return first;
    }
    return candidates.stream()
        .skip(1)
        .map(program -> ask(host, program))
        .filter(SmiProbe::namesDriver)
        .findFirst()
        .orElseGet(() -> fromAdapters(host, first));
  }

  private static boolean namesDriver(Fact<DriverFacts.Smi> answer) {
    return answer.map(DriverFacts.Smi::driver).isPresent();
  }

  /** Windows itself knows the driver's number and its cards. nvidia-smi's complaint is kept. */
  private static Fact<DriverFacts.Smi> fromAdapters(Host host, Fact<DriverFacts.Smi> failed) {
    List<WindowsFacts.Adapter> driven =
        DisplayAdapters.read(host).orElse(List.of()).stream()
            .filter(adapter -> adapter.driver() != null)
            .toList();
    if (driven.isEmpty()) {
      return failed;
    }
    return Fact.of(
        new DriverFacts.Smi(
            Collections.max(driven.stream().map(WindowsFacts.Adapter::driver).toList()),
            null,
            driven.stream()
                .map(adapter -> Gpu.named(Objects.toString(adapter.name(), ""), null))
                .toList(),
            failed.map(DriverFacts.Smi::failure).value(),
            failed.map(DriverFacts.Smi::output).orElse("")));
  }

  private static Fact<DriverFacts.Smi> ask(Host host, TargetPath program) {
    Fact<DriverFacts.Smi> best = Fact.unavailable(Reason.GARBLED.stored());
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
