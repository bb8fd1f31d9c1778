package dev.gpudoctor.matrix;

import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** GPUs by name and by PCI id. */
public final class GpuCatalog {
  private final Matrix matrix;

  GpuCatalog(Matrix matrix) {
    this.matrix = matrix;
  }

  public List<Rows.GpuModel> models() {
    return matrix.table("gpus", Rows.GpuModel[].class);
  }

  public List<Rows.PciRange> ranges() {
    return matrix.table("pci-ids", Rows.PciRange[].class);
  }

  /** What a device id tells: the product where it is listed, else the chip. */
  public Gpu byPciId(String id) {
    for (Rows.GpuModel model : models()) {
      if (model.pciIds().contains(id)) {
        return Gpu.named(model.name(), model.capability());
      }
    }
    for (Rows.PciRange range : ranges()) {
      if (range.first().compareTo(id) <= 0 && id.compareTo(range.last()) <= 0) {
        return Gpu.named(range.chip() + " (" + range.architecture() + ")", range.capability());
      }
    }
    return Gpu.named("10de:" + id, null);
  }

  /** The products that the driver prints under this name, which nvidia-smi may cut with "...". */
  public List<Rows.GpuModel> byDriverName(String printed) {
    String name = printed.startsWith("NVIDIA ") ? printed.substring("NVIDIA ".length()) : printed;
    String start = name.endsWith("...") ? name.substring(0, name.length() - 3) : null;
    return models().stream()
        .filter(
            model ->
                start == null
                    ? model.name().equalsIgnoreCase(name)
                    : model.name().startsWith(start))
        .toList();
  }

  /** Null where the products differ in it. */
  public static @Nullable Version sharedCapability(List<Rows.GpuModel> models) {
    List<Version> distinct = models.stream().map(Rows.GpuModel::capability).distinct().toList();
    return distinct.size() == 1 ? distinct.get(0) : null;
  }
}
