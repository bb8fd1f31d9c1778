package dev.gpudoctor.probe.driver;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What the kernel shows of the driver and the cards, in {@code /proc} and {@code /sys}. */
public final class KernelProbe {
  private static final int MAX_BYTES = 8 << 10;
  private static final TargetPath PROC = TargetPath.of("/proc/driver/nvidia");
  private static final TargetPath PCI = TargetPath.of("/sys/bus/pci/devices");
  private static final Pattern MODULE_VERSION =
      Pattern.compile("NVRM version:.*?\\s(\\d+\\.\\d+(?:\\.\\d+)?)\\s");

  private KernelProbe() {}

  public static Fact<DriverFacts.KernelModule> module(Host host) {
    Fact<String> text = host.readText(PROC.resolve("version"), MAX_BYTES);
    if (text.isAbsent() && !host.exists(TargetPath.of("/proc/sys"))) {
      return Fact.unavailable(Reason.NO_PROC.stored());
    }
    Version version = Version.parse(KeyValues.find(MODULE_VERSION, text.value()));
    if (version == null) {
      return new Fact<>(null, text.isPresent() ? Reason.ODD_VERSION.stored() : text.unavailable());
    }
    List<Gpu> gpus = new ArrayList<>();
    for (TargetPath file : Glob.expand(host, PROC, "gpus/*/information")) {
      Map<String, String> facts = KeyValues.parse(host.readText(file, MAX_BYTES).orElse(""), ':');
      String uuid = facts.getOrDefault("GPU UUID", "?");
      gpus.add(
          new Gpu(
              facts.getOrDefault("Model", ""),
              null,
              uuid.contains("?") ? null : uuid,
              SmiOutput.busId(file.parent().name()),
              null,
              null,
              false));
    }
    return Fact.of(
        new DriverFacts.KernelModule(
            version, text.orElse("").contains("Open Kernel Module"), gpus));
  }

  public static Fact<List<DriverFacts.PciDevice>> pci(Host host) {
    Fact<List<String>> addresses = host.list(PCI);
    if (addresses.isAbsent() && host.exists(TargetPath.of("/sys/bus/cpu"))) {
      return Fact.of(List.of());
    }
    if (addresses.value() == null) {
      return Fact.unavailable(
          Objects.requireNonNullElse(addresses.unavailable(), Reason.ABSENT.stored(PCI)));
    }
    List<DriverFacts.PciDevice> devices = new ArrayList<>();
    String unread = null;
    for (String address : new TreeSet<>(addresses.value())) {
      TargetPath device = PCI.resolve(address);
      Fact<String> vendor = host.readText(device.resolve("vendor"), 16);
      unread = unread != null ? unread : vendor.unavailable();
      // Audio, USB and NVSwitch functions share the vendor; only class 03 is a GPU.
      if (vendor.orElse("").strip().equals("0x10de")
          && hex(host, device, "class").startsWith("03")) {
        String driver = host.linkTarget(device.resolve("driver"));
        devices.add(
            new DriverFacts.PciDevice(
                address,
                hex(host, device, "device"),
                driver == null ? null : TargetPath.of(driver).name()));
      }
    }
    return devices.isEmpty() && unread != null ? Fact.unavailable(unread) : Fact.of(devices);
  }

  private static String hex(Host host, TargetPath device, String attribute) {
    return host.readText(device.resolve(attribute), 16).orElse("").strip().replace("0x", "");
  }
}
