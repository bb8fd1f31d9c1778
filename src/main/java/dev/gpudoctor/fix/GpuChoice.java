package dev.gpudoctor.fix;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.Devices;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.GpuUsage;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** The setting that gives a program the GPUs with the most free memory. */
public final class GpuChoice {
  private GpuChoice() {}

  /** Chooses among the visible ones only: the others may belong to someone else. */
  public static List<Command> freest(Analysis analysis, int count) {
    Devices devices = analysis.devices();
    DriverFacts facts = analysis.snapshot().driver();
    List<Gpu> visible = Objects.requireNonNullElse(devices.visible(), List.of());
    if (visible.stream().anyMatch(Gpu::mig)) {
      throw new InputException(Text.of("gpus.pick.mig"));
    }
    if (visible.size() < count) {
      throw new InputException(Text.of("gpus.pick.few", count, visible.size()));
    }
    List<GpuUsage> usage =
        visible.stream()
            .map(facts::usageOf)
            .filter(each -> each != null && each.freeMib() != null)
            .toList();
    if (usage.size() < visible.size()) {
      throw new InputException(Text.of("gpus.pick.unknown"));
    }
    List<String> uuids = devices.all().stream().map(gpu -> String.valueOf(gpu.uuid())).toList();
    String mask =
        usage.stream()
            .sorted(
                Comparator.<GpuUsage>comparingLong(
                        each -> -Objects.requireNonNullElse(each.freeMib(), 0L))
                    .thenComparingLong(each -> Objects.requireNonNullElse(each.busyPercent(), 0L)))
            .limit(count)
            .map(each -> String.valueOf(uuids.indexOf(each.uuid())))
            .collect(Collectors.joining(","));
    // Only in bus order do CUDA's numbers mean what nvidia-smi's do.
    return List.of(
        new Command.Assign(Devices.ORDER, "PCI_BUS_ID"), new Command.Assign(Devices.MASK, mask));
  }
}
