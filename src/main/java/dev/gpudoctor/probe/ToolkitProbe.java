package dev.gpudoctor.probe;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.windows.WindowsPath;
import dev.gpudoctor.probe.windows.WindowsPlaces;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every CUDA toolkit, and what selects it. */
final class ToolkitProbe {
  static final List<String> HOME_VARIABLES = List.of("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT");
  private static final String DEFAULT_LINK = "/usr/local/cuda";
  private static final int HEAD_BYTES = 32 << 10;
  private static final Pattern NVCC = Pattern.compile("release [0-9.]+, V(\\d+\\.\\d+\\.\\d+)");
  private static final Pattern VERSION_JSON =
      Pattern.compile("\"cuda\"\\s*:\\s*\\{[^}]*\"version\"\\s*:\\s*\"([0-9.]+)");
  private static final Pattern VERSION_TXT = Pattern.compile("CUDA Version ([0-9.]+)");
  private static final Pattern HEADER = Pattern.compile("#define CUDA_VERSION +(\\d{4,6})");

  private ToolkitProbe() {}

  static List<Toolkit> read(Host host, Programs programs) {
    Map<String, TargetPath> selectors = new LinkedHashMap<>();
    TargetPath nvcc = programs.first("nvcc");
    if (nvcc != null) {
      selectors.put("PATH", host.realPath(nvcc).orElse(nvcc).parent().parent());
    }
    for (String variable : HOME_VARIABLES) {
      TargetPath path = host.pathIn(variable);
      if (path != null) {
        selectors.put(variable, path);
      }
    }
    if (!host.isWindows()) {
      selectors.put(DEFAULT_LINK, TargetPath.of(DEFAULT_LINK));
    }

    Set<TargetPath> places = new LinkedHashSet<>(selectors.values());
    programs
        .all("nvcc")
        .forEach(each -> places.add(host.realPath(each).orElse(each).parent().parent()));
    places.addAll(
        host.isWindows() ? WindowsPlaces.toolkits(host, new WindowsPath(host)) : linuxPlaces(host));
    Map<TargetPath, Fact<TargetPath>> real =
        host.deadline().share(0.3).each(places, host::realPath);
    Map<TargetPath, List<String>> roots = new TreeMap<>();
    real.values().stream()
        .map(Fact::value)
        .filter(Objects::nonNull)
        .forEach(root -> roots.put(root, new ArrayList<>()));
    selectors.forEach(
        (selector, path) ->
            roots
                .getOrDefault(requireNonNull(real.get(path)).orElse(path), new ArrayList<>())
                .add(selector));

    List<Toolkit> toolkits = new ArrayList<>();
    host.deadline()
        .share(0.5)
        .each(roots.keySet(), root -> Fact.of(inspect(host, root, requireNonNull(roots.get(root)))))
        .forEach(
            (root, toolkit) -> {
              if (!toolkit.isAbsent()) {
                toolkits.add(
                    toolkit.orElse(
                        new Toolkit(
                            root,
                            null,
                            new Fact<>(null, toolkit.unavailable()),
                            roots.getOrDefault(root, List.of()))));
              }
            });
    return withoutWrappers(toolkits);
  }

  /** An nvcc with no toolkit around it is a script that starts another's, and selects that one. */
  private static List<Toolkit> withoutWrappers(List<Toolkit> found) {
    List<Toolkit> toolkits = new ArrayList<>(found);
    for (Toolkit wrapper : found) {
      for (int i = 0;
          wrapper.version() == null && wrapper.nvcc().isPresent() && i < toolkits.size();
          i++) {
        Toolkit real = toolkits.get(i);
        if (real.version() != null && Objects.equals(real.nvcc().value(), wrapper.nvcc().value())) {
          toolkits.set(
              i,
              new Toolkit(
                  real.root(),
                  real.version(),
                  real.nvcc(),
                  Stream.concat(wrapper.selectedBy().stream(), real.selectedBy().stream())
                      .toList()));
          toolkits.removeIf(each -> each.root().equals(wrapper.root()));
          break;
        }
      }
    }
    return toolkits;
  }

  private static List<TargetPath> linuxPlaces(Host host) {
    List<TargetPath> places = new ArrayList<>();
    for (String pattern :
        List.of("usr/local/cuda*", "opt/cuda*", "opt/nvidia/hpc_sdk/*/*/cuda/*.*")) {
      places.addAll(Glob.expand(host, TargetPath.of("/"), pattern));
    }
    TargetPath home = host.home();
    if (home != null) {
      places.addAll(Glob.expand(host, home, "cuda*"));
    }

    for (String entry : host.entriesOf("LD_LIBRARY_PATH")) {
      places.add(host.workingDirectory().resolve(entry).parent());
    }
    return places;
  }

  private static @Nullable Toolkit inspect(Host host, TargetPath root, List<String> selectedBy) {
    TargetPath nvcc = root.resolve(host.isWindows() ? "bin/nvcc.exe" : "bin/nvcc");
    Fact<Version> compiler = Fact.absent();
    if (host.isExecutable(nvcc)) {
      Fact<String> output = host.run(nvcc, List.of("-V"));
      compiler = output.map(ToolkitProbe::nvccVersion);
      compiler = compiler.isAbsent() ? Fact.unavailable(Reason.GARBLED.stored()) : compiler;
    }
    Version version = statedVersion(host, root);
    return version == null && compiler.isAbsent()
        ? null
        : new Toolkit(root, version, compiler, selectedBy);
  }

  static @Nullable Version nvccVersion(String output) {
    return Version.parse(KeyValues.find(NVCC, output));
  }

  private static @Nullable Version statedVersion(Host host, TargetPath root) {
    String stated = KeyValues.find(VERSION_JSON, head(host, root, "version.json"));
    Version version =
        Version.parse(
            stated != null ? stated : KeyValues.find(VERSION_TXT, head(host, root, "version.txt")));
    if (version != null) {
      // Some releases put their build date in the third field.
      return version.part(2) > 9999 ? version.first(2) : version;
    }
    for (String include : List.of("include", "targets/" + host.architecture() + "-linux/include")) {
      String number = KeyValues.find(HEADER, head(host, root, include + "/cuda.h"));
      if (number != null) {
        return Version.ofCudaNumber(Integer.parseInt(number));
      }
    }
    return null;
  }

  private static @Nullable String head(Host host, TargetPath root, String file) {
    return host.readText(root.resolve(file), HEAD_BYTES).value();
  }
}
