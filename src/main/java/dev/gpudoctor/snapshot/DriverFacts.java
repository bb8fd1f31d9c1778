package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the driver and the hardware say of themselves.
 *
 * @param kernelModule from {@code /proc/driver/nvidia/version}
 * @param pci NVIDIA display and compute functions on the PCI bus
 * @param answers the driver's replies: under the user's variables, and again without a mask that
 *     hid every GPU; absent where it was not asked
 */
public record DriverFacts(
    Fact<Smi> smi,
    Fact<KernelModule> kernelModule,
    Fact<List<PciDevice>> pci,
    Fact<List<Answer>> answers,
    List<GpuUsage> usage) {

  public DriverFacts(
      Fact<Smi> smi,
      Fact<KernelModule> kernelModule,
      Fact<List<PciDevice>> pci,
      Fact<List<Answer>> answers) {
    this(smi, kernelModule, pci, answers, List.of());
  }

  public @Nullable GpuUsage usageOf(Gpu gpu) {
    return usage.stream().filter(each -> each.uuid().equals(gpu.uuid())).findFirst().orElse(null);
  }

  /**
   * The output of nvidia-smi.
   *
   * @param failure its complaint, where it made one
   */
  public record Smi(
      @Nullable Version driver,
      @Nullable Version cuda,
      List<Gpu> gpus,
      @Nullable String failure,
      String output) {}

  /** The running kernel module and the GPUs that it lists. */
  public record KernelModule(Version version, boolean open, List<Gpu> gpus) {}

  /** A function on the PCI bus, with its device id in four hex digits. */
  public record PciDevice(String address, String id, @Nullable String boundDriver) {}

  /**
   * The reply of the driver library to {@code cuInit} and the device queries.
   *
   * @param library the file that answered, where one loaded
   * @param mask the value of {@code CUDA_VISIBLE_DEVICES} at the time
   * @param result cuInit's code; null where the library did not load
   */
  public record Answer(
      @Nullable TargetPath library,
      @Nullable String mask,
      @Nullable Integer result,
      @Nullable String loadError,
      @Nullable Version cuda,
      List<Gpu> gpus,
      @Nullable ClosedNode closedNode) {
    public Answer(
        @Nullable TargetPath library,
        @Nullable String mask,
        @Nullable Integer result,
        @Nullable String loadError,
        @Nullable Version cuda,
        List<Gpu> gpus) {
      this(library, mask, result, loadError, cuda, gpus, null);
    }
  }

  /** A device node that this user may not open, and the group that owns it. */
  public record ClosedNode(TargetPath path, String group) {}
}
