package dev.gpudoctor.probe.driver;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.probe.Programs;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.GpuUsage;
import dev.gpudoctor.snapshot.TargetPath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks nvidia-smi how much memory is taken, and where it matters, by whom. */
public final class UsageProbe {
  private static final double WORTH_NAMING = 0.5;
  private static final int STATUS_BYTES = 1 << 10;

  private UsageProbe() {}

  /** With {@code whole}, the users are listed however little they hold. */
  public static List<GpuUsage> read(
      Host host, Programs programs, DriverFacts.Smi smi, boolean whole) {
    TargetPath program = SmiProbe.find(host, programs);
    if (program == null || smi.gpus().isEmpty()) {
      return List.of();
    }
    List<GpuUsage> usage = new ArrayList<>();
    Fact<List<List<String>>> rows = memory(host, program);
    if (rows.unavailable() != null) {
      return smi.gpus().stream()
          .map(Gpu::uuid)
          .filter(Objects::nonNull)
          .map(uuid -> new GpuUsage(uuid, null, null, null, List.of(), List.of()))
          .toList();
    }
    for (List<String> row : rows.orElse(List.of())) {
      usage.add(
          new GpuUsage(
              row.get(0),
              number(row.get(1)),
              number(row.get(2)),
              number(row.get(3)),
              List.of(),
              List.of()));
    }
    List<List<String>> processes =
        whole || usage.stream().anyMatch(gpu -> gpu.share() >= WORTH_NAMING)
            ? query(host, program, "--query-compute-apps=", "gpu_uuid,pid,used_memory,process_name")
                .orElse(List.of())
            : List.of();
    String listing =
        smi.gpus().stream().anyMatch(Gpu::mig) ? host.run(program, List.of("-L")).orElse("") : "";
    return usage.stream()
        .map(
            gpu ->
                new GpuUsage(
                    gpu.uuid(),
                    gpu.usedMib(),
                    gpu.freeMib(),
                    gpu.busyPercent(),
                    users(host, processes, gpu.uuid()),
                    instances(listing, gpu.uuid())))
        .toList();
  }

  /** A row for each GPU. */
  public static Fact<List<List<String>>> memory(Host host, TargetPath program) {
    return query(host, program, "--query-gpu=", "uuid,memory.used,memory.free,utilization.gpu");
  }

  /** The rows under a header that starts as asked. The last field may hold commas. */
  private static Fact<List<List<String>>> query(
      Host host, TargetPath program, String option, String fields) {
    List<String> names = List.of(fields.split(","));
    return host.run(program, List.of(option + fields, "--format=csv"))
        .map(
            text ->
                text.lines()
                    .dropWhile(line -> !line.startsWith(names.get(0) + ", " + names.get(1)))
                    .skip(1)
                    .map(
                        line ->
                            Stream.of(line.split(",", names.size())).map(String::strip).toList())
                    .filter(row -> row.size() == names.size())
                    .toList());
  }

  private static List<GpuUsage.User> users(Host host, List<List<String>> processes, String uuid) {
    List<GpuUsage.User> users = new ArrayList<>();
    for (List<String> row : processes) {
      Long pid = number(row.get(1));
      if (row.get(0).equals(uuid) && pid != null) {

        String owner = owner(host, pid.toString());
        users.add(
            new GpuUsage.User(
                pid,
                row.get(3),
                number(row.get(2)),
                owner == null ? null : owner.equals(owner(host, "self"))));
      }
    }
    users.sort(Comparator.comparing(user -> -Objects.requireNonNullElse(user.usedMib(), 0L)));
    return users;
  }

  private static @Nullable String owner(Host host, String process) {
    return host.isWindows()
        ? null
        : KeyValues.find(
            Pattern.compile("(?m)^Uid:\\s+(\\d+)"),
            host.readText(TargetPath.of("/proc/" + process + "/status"), STATUS_BYTES).value());
  }

  private static List<GpuUsage.Instance> instances(String listing, String uuid) {
    return listing
        .lines()
        .dropWhile(line -> !line.contains(uuid))
        .skip(1)
        .takeWhile(line -> !line.startsWith("GPU "))
        .flatMap(line -> Pattern.compile("MIG +(\\S+).*UUID: ([^)]+)").matcher(line).results())
        .map(match -> new GpuUsage.Instance(match.group(1), match.group(2)))
        .toList();
  }

  private static @Nullable Long number(String cell) {
    String digits = cell.split(" ")[0];
    return digits.matches("\\d{1,18}") ? Long.valueOf(digits) : null;
  }
}
