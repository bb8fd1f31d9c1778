package dev.gpudoctor.verify.child;

import com.sun.jna.Platform;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The lanes that a GPU's link has, and those that it could have. */
final class PcieLink {
  private PcieLink() {}

  /** Empty where NVML does not tell, as for a GPU that is not on PCIe. */
  static Map<String, Integer> of(Context gpu) {
    try {
      byte[] bus = new byte[32];
      gpu.driver.call("cuDeviceGetPCIBusId", bus, bus.length, gpu.device);
      Api nvml =
          Api.load(
              List.of(Platform.isWindows() ? "nvml.dll" : "libnvidia-ml.so.1"),
              (api, code) -> null);
      nvml.call("nvmlInit_v2");
      PointerByReference device = new PointerByReference();
      nvml.call("nvmlDeviceGetHandleByPciBusId_v2", bus, device);
      IntByReference now = new IntByReference();
      IntByReference most = new IntByReference();
      nvml.call("nvmlDeviceGetCurrPcieLinkWidth", device.getValue(), now);
      nvml.call("nvmlDeviceGetMaxPcieLinkWidth", device.getValue(), most);
      return now.getValue() > 0
          ? Map.of("lanes", now.getValue(), "maxLanes", Math.max(most.getValue(), ofCard(bus)))
          : Map.of();
    } catch (StepEnded | UnsatisfiedLinkError e) {
      return Map.of();
    }
  }

  /** NVML's maximum may be the slot's. Linux knows the card's own; 255 stands for unknown. */
  private static int ofCard(byte[] bus) {
    String address = com.sun.jna.Native.toString(bus).toLowerCase(Locale.ROOT);
    try {
      int lanes =
          Integer.parseInt(
              Files.readString(Path.of("/sys/bus/pci/devices", address, "max_link_width")).strip());
      return lanes <= 16 ? lanes : 0;
    } catch (IOException | IllegalArgumentException e) {
      return 0;
    }
  }
}
