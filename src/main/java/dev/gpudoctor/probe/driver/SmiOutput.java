package dev.gpudoctor.probe.driver;

import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses nvidia-smi's CSV, its table and its complaints, from driver 331 on. */
public final class SmiOutput {
  private static final int MAX_KEPT_CHARS = 8 << 10;
  private static final int MAX_LINE_CHARS = 400;
  private static final List<String> COMPLAINTS =
      List.of(
          "NVIDIA-SMI has failed",
          "NVIDIA-SMI couldn't find",
          "Failed to initialize NVML",
          "Unable to determine the device handle",
          "No devices were found");

  /** Compiled only where the table is met: the CSV serves every current driver. */
  private static final class Table {
    static final Pattern DRIVER = Pattern.compile("(?:Driver|KMD) Version: *([0-9.]+)");
    static final Pattern CUDA = Pattern.compile("CUDA (?:UMD )?Version: *([0-9.]+)");
    static final Pattern DEVICE =
        Pattern.compile(
            "\\| +\\d+ +(\\S.*?) +(?:On|Off|WDDM|TCC|MCDM|N/A) *\\| *([0-9A-Fa-f]+:[0-9A-Fa-f:.]+|N/A) ");
    static final Pattern MEMORY = Pattern.compile("MiB / *(\\d{1,9})MiB");
  }

  private SmiOutput() {}

  public static DriverFacts.Smi parse(String output) {
    List<String> lines =
        output
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && line.length() <= MAX_LINE_CHARS)
            .toList();
    String failure = null;
    for (String line : lines) {
      if (failure == null && COMPLAINTS.stream().anyMatch(line::startsWith)) {
        failure = line;
      }
    }
    String kept = output.substring(0, Math.min(output.length(), MAX_KEPT_CHARS));
    return output.contains("| NVIDIA-SMI")
        ? table(lines, failure, kept)
        : csv(lines, failure, kept);
  }

  private static DriverFacts.Smi csv(List<String> lines, @Nullable String failure, String kept) {
    List<String> header = List.of();
    List<Gpu> gpus = new ArrayList<>();
    Version driver = null;
    for (String line : lines) {
      List<String> cells = Stream.of(line.split(",")).map(String::strip).toList();
      if (cells.contains("name")) {
        header = cells.stream().map(cell -> cell.split(" ")[0]).toList();
      } else if (!header.isEmpty() && cells.size() == header.size()) {
        Map<String, String> row = new HashMap<>();
        for (int i = 0; i < cells.size(); i++) {
          if (!cells.get(i).startsWith("[") && !cells.get(i).equals("N/A")) {
            row.put(header.get(i), cells.get(i));
          }
        }
        driver = driver != null ? driver : Version.parse(row.get("driver_version"));
        gpus.add(
            new Gpu(
                row.getOrDefault("name", ""),
                Version.parse(row.get("compute_cap")),
                row.get("uuid"),
                busId(row.get("pci.bus_id")),
                mebibytes(row.getOrDefault("memory.total", "").split(" ")[0]),
                null,
                "Enabled".equals(row.get("mig.mode.current"))));
      }
    }
    return new DriverFacts.Smi(driver, null, gpus, failure, kept);
  }

  private static DriverFacts.Smi table(List<String> lines, @Nullable String failure, String kept) {
    List<Gpu> gpus = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      Matcher device = Table.DEVICE.matcher(lines.get(i));
      if (device.lookingAt()) {
        Long memory =
            i + 1 < lines.size() ? mebibytes(KeyValues.find(Table.MEMORY, lines.get(i + 1))) : null;
        boolean mig = i + 2 < lines.size() && lines.get(i + 2).contains("Enabled");
        gpus.add(new Gpu(device.group(1), null, null, busId(device.group(2)), memory, null, mig));
      }
    }
    return new DriverFacts.Smi(
        Version.parse(KeyValues.find(Table.DRIVER, kept)),
        Version.parse(KeyValues.find(Table.CUDA, kept)),
        gpus,
        failure,
        kept);
  }

  /** The kernel's spelling: nvidia-smi pads the domain to eight digits. */
  static @Nullable String busId(@Nullable String printed) {
    int length = "0000:00:00.0".length();
    return printed == null || printed.length() < length
        ? null
        : printed.substring(printed.length() - length).toLowerCase(Locale.ROOT);
  }

  private static @Nullable Long mebibytes(@Nullable String digits) {
    Version number = Version.parse(digits);
    return number == null ? null : (long) number.major();
  }
}
