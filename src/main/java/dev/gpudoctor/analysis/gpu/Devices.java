package dev.gpudoctor.analysis.gpu;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.matrix.GpuCatalog;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.GpuUsage;
import dev.gpudoctor.snapshot.WindowsFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The GPUs, put together from every source: the driver first, then the PCI id, then the name. */
public final class Devices {
  public static final String MASK = "CUDA_VISIBLE_DEVICES";

  public static final String ORDER = "CUDA_DEVICE_ORDER";

  private final Analysis analysis;
  private final List<Gpu> all;

  public Devices(Analysis analysis) {
    this.analysis = analysis;
    DriverFacts facts = analysis.snapshot().driver();
    List<List<Gpu>> sources = new ArrayList<>();
    sources.add(facts.smi().map(DriverFacts.Smi::gpus).orElse(List.of()));
    facts.answers().orElse(List.of()).forEach(answer -> sources.add(answer.gpus()));
    sources.add(facts.kernelModule().map(DriverFacts.KernelModule::gpus).orElse(List.of()));
    sources.add(
        facts.pci().orElse(List.of()).stream()
            .map(device -> new Gpu("", null, null, device.address(), null, null, false))
            .toList());
    List<Gpu> base =
        sources.stream().filter(source -> !source.isEmpty()).findFirst().orElse(List.of());
    this.all = base.stream().map(gpu -> complete(gpu, sources, base.size())).toList();
  }

  /** In nvidia-smi's order, hidden ones included. */
  public List<Gpu> all() {
    return all;
  }

  /** Those that CUDA programs see, in their order; null where that is not known. */
  public @Nullable List<Gpu> visible() {
    String mask = analysis.snapshot().variable(MASK);
    if (mask != null && DeviceMask.hidesAnyMachine(mask)) {
      return List.of();
    }
    DriverFacts.Answer answer = analysis.driver().answer();
    if (answer != null && !answer.gpus().isEmpty()) {
      return answer.gpus().stream()
          .map(gpu -> complete(gpu, List.of(all), answer.gpus().size()))
          .toList();
    }
    boolean refused =
        mask != null
            && answer != null
            && (Objects.equals(answer.result(), 100)
                || Objects.equals(answer.result(), 101)
                || Objects.equals(answer.result(), 0));
    if (!refused && mask != null && mask.startsWith("MIG-")) {
      for (Gpu gpu : all) {
        GpuUsage usage = analysis.snapshot().driver().usageOf(gpu);
        if (usage != null
            && usage.instances().stream()
                .anyMatch(instance -> instance.uuid().startsWith(mask.split(",")[0]))) {
          return List.of(gpu);
        }
      }
    }
    return refused ? List.of() : DeviceMask.apply(mask, all);
  }

  /** The GPUs that a framework's code must fit: the visible ones, or all where none is. */
  public List<Gpu> inUse() {
    List<Gpu> visible = visible();
    return visible == null || visible.isEmpty() ? all : visible;
  }

  /** Whether there are GPUs, and all are of the kind that may use a cuda-compat library. */
  public boolean areForDataCentres() {
    return !all.isEmpty()
        && all.stream()
            .allMatch(
                gpu ->
                    !gpu.name().contains("GeForce")
                        && (gpu.name().matches("(NVIDIA )?(Tesla |G?[ABHL]\\d{1,3}S?\\b).*")
                            || analysis.matrix().gpus().byDriverName(gpu.name()).stream()
                                .anyMatch(model -> model.segment().equals("datacentre"))));
  }

  /** Whether CUDA's numbers are surely nvidia-smi's. By default CUDA puts the fastest first. */
  public boolean areInBusOrder() {
    return "PCI_BUS_ID".equals(analysis.snapshot().variable(ORDER))
        || all.stream().map(Gpu::name).distinct().count() <= 1;
  }

  /** The cards on the PCI bus that the driver leaves out while it serves others. */
  public List<Gpu> undriven() {
    return analysis.snapshot().driver().pci().orElse(List.of()).stream()
        .filter(device -> device.boundDriver() == null)
        .filter(
            device ->
                all.stream()
                    .allMatch(gpu -> gpu.busId() != null && !device.address().equals(gpu.busId())))
        .map(device -> analysis.matrix().gpus().byPciId(device.id()))
        .toList();
  }

  private Gpu complete(Gpu gpu, List<List<Gpu>> sources, int count) {
    Gpu whole = gpu;
    for (List<Gpu> source : sources) {
      for (Gpu other : source) {
        boolean same =
            (gpu.busId() != null && gpu.busId().equals(other.busId()))
                || (gpu.uuid() != null && gpu.uuid().equals(other.uuid()))
                || (count == 1 && source.size() == 1 && gpu.name().equals(other.name()));
        whole = same ? whole.completedBy(other) : whole;
      }
    }
    return whole.capability() != null ? whole : lookUp(whole);
  }

  private Gpu lookUp(Gpu gpu) {
    GpuCatalog catalog = analysis.matrix().gpus();
    for (DriverFacts.PciDevice device : analysis.snapshot().driver().pci().orElse(List.of())) {
      if (device.address().equals(gpu.busId())) {
        return gpu.completedBy(catalog.byPciId(device.id()));
      }
    }
    return gpu.completedBy(
        Gpu.named(gpu.name(), GpuCatalog.sharedCapability(catalog.byDriverName(gpu.name()))));
  }

  /** Whether no GPU is listed because nothing could be asked, and not because there is none. */
  public boolean areUnseen() {
    DriverFacts facts = analysis.snapshot().driver();
    WindowsFacts windows = analysis.snapshot().windows();
    boolean listed =
        facts.pci().isPresent()
            || analysis.driver().result() != null
            || analysis.driver().smiFailure() != null
            || (windows != null && windows.adapters() != null);
    return all.isEmpty() && (analysis.driver().silence() != null || !listed);
  }
}
