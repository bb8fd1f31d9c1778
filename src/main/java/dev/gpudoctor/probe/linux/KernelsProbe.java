package dev.gpudoctor.probe.linux;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.KernelFacts;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.version.Version;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The installed kernels, and NVIDIA's module for each. */
final class KernelsProbe {
  private static final TargetPath MODULES = TargetPath.of("/lib/modules");
  private static final int MAX_BYTES = 4 << 20;
  private static final List<String> USUAL_PLACES =
      List.of(
          "updates/dkms",
          "updates",
          "extra",
          "extra/nvidia*",
          "extramodules",
          "weak-updates",
          "weak-updates/nvidia*",
          "kernel/nvidia*",
          "kernel/drivers/video");
  private static final Pattern MODULE =
      Pattern.compile(
          "nvidia(-current(-open)?|-tesla(-\\d+)?|-legacy-\\w+|-\\d+(srv)?(-open)?)?\\.ko(\\.\\w+)?");

  private KernelsProbe() {}

  static KernelFacts read(Host host, @Nullable String running) {
    Fact<List<String>> releases = host.list(MODULES);
    Fact<KernelFacts.Installed> current =
        Fact.unavailable(
            Objects.requireNonNullElse(releases.unavailable(), Reason.NO_KERNEL.stored(MODULES)));
    KernelFacts.Installed next = null;
    if (running != null && !releases.orElse(List.of()).isEmpty()) {
      List<String> all = releases.orElse(List.of());
      current = all.contains(running) ? Fact.of(inspect(host, running)) : Fact.absent();
      next =
          all.stream()
              .filter(
                  release ->
                      flavour(release).equals(flavour(running))
                          && compare(release, running) > 0
                          && isBootable(host, release))
              .max(KernelsProbe::compare)
              .map(release -> inspect(host, release))
              .orElse(null);
    }
    return new KernelFacts(
        loaded(host),
        current,
        next,
        dkms(host),
        !host.list(TargetPath.of("/proc/driver/nvidia-nvswitch/devices"))
            .orElse(List.of())
            .isEmpty(),
        null);
  }

  private static Fact<List<String>> loaded(Host host) {
    return host.readText(TargetPath.of("/proc/modules"), MAX_BYTES)
        .map(
            text ->
                text.lines()
                    .filter(
                        line ->
                            line.startsWith("nvidia")
                                || line.startsWith("nouveau")
                                || line.startsWith("nova"))
                    .map(line -> line.split(" ", 2)[0])
                    .toList());
  }

  private static List<Version> dkms(Host host) {
    return Glob.expand(host, TargetPath.of("/var/lib/dkms"), "nvidia*/*.*").stream()
        .map(folder -> Version.parse(folder.name()))
        // nvidia-fs and nvidia-peermem are there too, with small numbers of their own.
        .filter(version -> version != null && version.major() >= 100)
        .toList();
  }

  /** A removed kernel leaves its folder behind, with a few indexes in it. */
  private static boolean isBootable(Host host, String release) {
    return host.exists(TargetPath.of("/boot/vmlinuz-" + release))
        || host.exists(MODULES.resolve(release + "/vmlinuz"))
        || host.exists(MODULES.resolve(release + "/kernel"));
  }

  /** Such as "generic" or "aws", which are installed side by side and numbered apart. */
  private static String flavour(String release) {
    return release.replaceAll("[^a-z]", "");
  }

  private static int compare(String one, String other) {
    return Arrays.compare(numbers(one), numbers(other));
  }

  private static long[] numbers(String release) {
    // The architecture's digits, as in "el9.x86_64", are no part of the number.
    return Pattern.compile("\\d{1,18}")
        .matcher(release.replaceFirst("\\.(el|fc)\\d.*", ""))
        .results()
        .mapToLong(match -> Long.parseLong(match.group()))
        .toArray();
  }

  private static KernelFacts.Installed inspect(Host host, String release) {
    TargetPath folder = MODULES.resolve(release);
    return new KernelFacts.Installed(
        release, host.isFolder(folder.resolve("build")), module(host, folder));
  }

  private static Fact<TargetPath> module(Host host, TargetPath folder) {
    for (String place : USUAL_PLACES) {
      for (TargetPath file : Glob.expand(host, folder, place + "/nvidia*.ko*")) {
        if (MODULE.matcher(file.name()).matches()) {
          return Fact.of(file);
        }
      }
    }
    Fact<String> index = host.readText(folder.resolve("modules.dep"), MAX_BYTES);
    String text = index.orElse("");
    for (int at = text.indexOf("/nvidia"); at >= 0; at = text.indexOf("/nvidia", at + 1)) {
      int end = text.indexOf(':', at);
      int start = text.lastIndexOf('\n', at) + 1;
      if (end > 0
          && text.indexOf(':', start) == end
          && MODULE.matcher(text.substring(at + 1, end)).matches()) {
        return Fact.of(folder.resolve(text.substring(start, end)));
      }
    }
    return new Fact<>(
        null, index.unavailable() != null ? index.unavailable() : host.list(folder).unavailable());
  }
}
