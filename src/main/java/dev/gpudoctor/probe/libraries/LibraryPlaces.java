package dev.gpudoctor.probe.libraries;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.probe.Programs;
import dev.gpudoctor.probe.windows.WindowsPlaces;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The folders where libraries are looked for: the loader's own, and those that a fix might add. */
final class LibraryPlaces {
  private static final int MAX_BYTES = 64 << 10;
  private static final TargetPath ROOT = TargetPath.of("/");

  private LibraryPlaces() {}

  /** The folders that are built into the distribution's loader. */
  static List<TargetPath> systemFolders(Host host) {
    if (host.isWindows()) {
      return WindowsPlaces.systemFolders(host);
    }
    String multiarch = host.architecture() + "-linux-gnu";
    boolean debianStyle = host.exists(TargetPath.of("/lib/" + multiarch + "/libc.so.6"));
    return (debianStyle
            ? Stream.of("/lib/" + multiarch, "/usr/lib/" + multiarch, "/lib", "/usr/lib")
            : Stream.of("/lib64", "/usr/lib64"))
        .map(TargetPath::of)
        .toList();
  }

  static List<String> systemPreloads(Host host) {
    return host.isWindows()
        ? List.of()
        : uncommentedLines(host, TargetPath.of("/etc/ld.so.preload")).stream()
            .flatMap(line -> Stream.of(line.split("[:\\s]+")))
            .toList();
  }

  /** Folders outside any environment where NVIDIA's libraries are often left. */
  static Set<TargetPath> common(Host host, List<Toolkit> toolkits) {
    if (host.isWindows()) {
      return WindowsPlaces.libraries(host, toolkits);
    }
    List<TargetPath> roots = new ArrayList<>();
    toolkits.forEach(toolkit -> roots.add(toolkit.root()));
    for (String variable :
        List.of(
            "CUDA_HOME",
            "CUDA_PATH",
            "CUDA_ROOT",
            "CUDNN_HOME",
            "CUDNN_PATH",
            "CUDNN_ROOT",
            "CONDA_PREFIX")) {
      TargetPath root = host.pathIn(variable);
      if (root != null) {
        roots.add(root);
      }
    }
    for (String pattern :
        List.of(
            "usr/local/cud*",
            "opt/cud*",
            "usr/lib/cuda",
            "usr/local/nvidia",
            "usr/lib/wsl",
            "usr/local")) {
      roots.addAll(Glob.expand(host, ROOT, pattern));
    }
    TargetPath home = host.home();
    if (home != null) {
      roots.addAll(Glob.expand(host, home, "cud*"));
    }
    Set<TargetPath> folders = new LinkedHashSet<>();
    for (TargetPath root : roots) {
      folders.addAll(List.of(root.resolve("lib64"), root.resolve("lib"), root));
    }
    for (Toolkit toolkit : toolkits) {
      folders.addAll(
          List.of(toolkit.root().resolve("extras/CUPTI/lib64"), toolkit.root().resolve("compat")));
    }
    // People put a library folder on PATH in the belief that the loader looks there.
    for (TargetPath entry : Programs.folders(host)) {
      folders.add(entry);
      if (entry.toString().toLowerCase(Locale.ROOT).contains("cud")) {
        folders.addAll(List.of(entry.parent().resolve("lib64"), entry.parent().resolve("lib")));
      }
    }
    // The cache is stale where these changed after the last ldconfig.
    List<TargetPath> configs = new ArrayList<>(Glob.expand(host, ROOT, "etc/ld.so.conf.d/*.conf"));
    configs.add(TargetPath.of("/etc/ld.so.conf"));
    for (TargetPath config : configs) {
      uncommentedLines(host, config).stream()
          .filter(line -> line.startsWith("/"))
          .forEach(line -> folders.add(TargetPath.of(line)));
    }
    return folders;
  }

  static Set<TargetPath> in(Host host, PythonEnvironment environment) {
    Set<TargetPath> folders = new LinkedHashSet<>();
    (host.isWindows() ? List.of("Library/bin", "bin") : List.of("lib"))
        .forEach(below -> folders.add(environment.prefix().resolve(below)));
    List<String> inWheels =
        host.isWindows()
            ? List.of("nvidia/*/bin", "nvidia/*/bin/x86_64")
            : List.of("nvidia/*/lib", "cusparselt/lib");
    for (TargetPath site : environment.sites()) {
      folders.add(site);
      inWheels.forEach(pattern -> folders.addAll(Glob.expand(host, site, pattern)));
    }
    return folders;
  }

  private static List<String> uncommentedLines(Host host, TargetPath file) {
    return host.readText(file, MAX_BYTES)
        .orElse("")
        .lines()
        .map(line -> (line + "#").substring(0, (line + "#").indexOf('#')).strip())
        .filter(line -> !line.isEmpty())
        .toList();
  }
}
