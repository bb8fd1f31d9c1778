package dev.gpudoctor.probe.windows;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** NVIDIA's cards as Plug and Play records them, which it does with no driver too. */
public final class DisplayAdapters {
  private static final String PCI = "HKLM\\SYSTEM\\CurrentControlSet\\Enum\\PCI";
  private static final String DRIVERS =
      "HKLM\\SYSTEM\\CurrentControlSet\\Control\\Class\\{4d36e968-e325-11ce-bfc1-08002be10318}";
  private static final Pattern DEVICE = Pattern.compile("(?i)VEN_10DE&DEV_(\\p{XDigit}{4})");

  private DisplayAdapters() {}

  public static Fact<List<WindowsFacts.Adapter>> read(Host host) {
    Fact<List<String>> drivers = host.registryKeys(DRIVERS);
    Fact<List<String>> devices = host.registryKeys(PCI);
    List<WindowsFacts.Adapter> adapters = new ArrayList<>();
    for (String key : drivers.orElse(List.of())) {
      Map<String, String> values = host.registryValues(DRIVERS + "\\" + key).orElse(Map.of());
      String id = KeyValues.find(DEVICE, values.get("MatchingDeviceId"));
      String name = values.get("DriverDesc");
      if (id != null || (name != null && name.startsWith("NVIDIA "))) {
        adapters.add(
            new WindowsFacts.Adapter(
                name,
                id == null ? "" : id.toLowerCase(Locale.ROOT),
                driverNumber(values.get("DriverVersion"))));
      }
    }
    for (String key : adapters.isEmpty() ? devices.orElse(List.of()) : List.<String>of()) {
      String id = KeyValues.find(DEVICE, key);
      if (id != null && isDisplay(host, PCI + "\\" + key)) {
        adapters.add(new WindowsFacts.Adapter(null, id.toLowerCase(Locale.ROOT), null));
      }
    }
    String failure = devices.unavailable() != null ? devices.unavailable() : drivers.unavailable();
    return adapters.isEmpty() && failure != null ? Fact.unavailable(failure) : Fact.of(adapters);
  }

  /** Audio and USB functions share the vendor; only class 03 is a GPU. */
  private static boolean isDisplay(Host host, String device) {
    return host.registryKeys(device).orElse(List.of()).stream()
        .map(instance -> host.registryValues(device + "\\" + instance).orElse(Map.of()))
        .anyMatch(values -> values.getOrDefault("HardwareID", "").contains("&CC_03"));
  }

  /** NVIDIA's number is the last five digits of Windows': 31.0.15.3713 is 537.13. */
  static @Nullable Version driverNumber(@Nullable String windows) {
    Version version = Version.parse(windows);
    if (version == null || version.length() != 4 || version.part(3) > 9999) {
      return null;
    }
    int digits = version.part(2) % 10 * 10_000 + version.part(3);
    return digits < 10_000 ? null : Version.of(digits / 100 + "." + digits / 10 % 10 + digits % 10);
  }
}
