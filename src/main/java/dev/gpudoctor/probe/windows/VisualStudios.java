package dev.gpudoctor.probe.windows;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.snapshot.HostCompiler;
import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Visual Studio and its Build Tools: from vswhere, and before 2017 from the registry. */
final class VisualStudios {
  private static final String OLD_KEY =
      "HKLM\\SOFTWARE\\WOW6432Node\\Microsoft\\VisualStudio\\SxS\\VS7";
  private static final Map<String, Integer> MAJOR_OF_FOLDER =
      Map.of("2017", 15, "2019", 16, "2022", 17, "18", 18);
  private static final Map<Integer, Integer> OLD_COMPILERS =
      Map.of(10, 1600, 11, 1700, 12, 1800, 14, 1900);

  private VisualStudios() {}

  static List<WindowsFacts.VisualStudio> read(Host host) {
    Map<TargetPath, Integer> majors = new TreeMap<>(fromVswhere(host));
    TargetPath programs = WindowsPlaces.programFiles32(host);
    if (majors.isEmpty()) {
      for (TargetPath parent : List.of(programs, WindowsPlaces.programFiles(host))) {
        for (TargetPath ide : Glob.expand(host, parent, "Microsoft Visual Studio/*/*/Common7")) {
          Integer major = MAJOR_OF_FOLDER.get(ide.parent().parent().name());
          if (major != null) {
            majors.put(ide.parent(), major);
          }
        }
      }
    }
    Map<String, String> registered = host.registryValues(OLD_KEY).orElse(Map.of());
    for (int major : OLD_COMPILERS.keySet()) {
      TargetPath root =
          programs.resolve(
              registered.getOrDefault(major + ".0", "Microsoft Visual Studio " + major + ".0"));
      // Other products leave such a folder, with neither the IDE nor a compiler in it.
      if (host.exists(root.resolve("Common7/IDE/devenv.exe"))
          || !compilers(host, root, major).isEmpty()) {
        majors.put(root, major);
      }
    }
    List<WindowsFacts.VisualStudio> found = new ArrayList<>();
    majors.forEach((root, major) -> found.add(inspect(host, root, major)));
    found.sort(Comparator.comparingInt(WindowsFacts.VisualStudio::major));
    return found;
  }

  private static Map<TargetPath, Integer> fromVswhere(Host host) {
    TargetPath vswhere =
        WindowsPlaces.programFiles32(host).resolve("Microsoft Visual Studio/Installer/vswhere.exe");
    Map<TargetPath, Integer> majors = new HashMap<>();
    if (!host.isExecutable(vswhere)) {
      return majors;
    }
    // The Build Tools are listed only for "-products *".
    List<String> query = List.of("-products", "*", "-prerelease", "-format", "json", "-utf8");
    try {
      for (JsonNode instance : Json.MAPPER.readTree(host.runUtf8(vswhere, query).orElse("[]"))) {
        TargetPath root = TargetPath.of(instance.path("installationPath").asText());
        Version version = Version.parse(instance.path("installationVersion").asText());
        // SQL Server's studio uses the same installer.
        boolean other = instance.path("productId").asText().endsWith(".Ssms");
        if (root.isWindows() && version != null && !other) {
          majors.put(root, version.major());
        }
      }
    } catch (JsonProcessingException e) {
      // The first releases of vswhere know no -utf8; the default folders then stand in.
      return Map.of();
    }
    return majors;
  }

  private static WindowsFacts.VisualStudio inspect(Host host, TargetPath root, int major) {
    TargetPath targets;
    if (major >= 16) {
      targets = root.resolve("MSBuild/Microsoft/VC/v" + major + "0");
    } else if (major == 15) {
      targets = root.resolve("Common7/IDE/VC/VCTargets");
    } else {
      targets =
          WindowsPlaces.programFiles32(host)
              .resolve("MSBuild/Microsoft.Cpp/v4.0" + (major == 10 ? "" : "/V" + major + "0"));
    }
    TargetPath folder = targets.resolve("BuildCustomizations");
    return new WindowsFacts.VisualStudio(
        major, root, compilers(host, root, major), folder, Glob.names(host, folder, "*cuda*"));
  }

  private static List<HostCompiler> compilers(Host host, TargetPath root, int major) {
    Integer old = OLD_COMPILERS.get(major);
    if (old != null) {
      return Stream.of("amd64/cl.exe", "x86_amd64/cl.exe", "cl.exe")
          .map(root.resolve("VC/bin")::resolve)
          .filter(host::exists)
          .limit(1)
          .map(cl -> new HostCompiler(HostCompiler.Family.MSVC, Version.of(old), cl))
          .toList();
    }
    List<HostCompiler> toolsets = new ArrayList<>();
    for (TargetPath cl : Glob.expand(host, root, "VC/Tools/MSVC/*/bin/Hostx64/x64/cl.exe")) {
      HostCompiler compiler = inToolset(cl);
      if (compiler != null) {
        toolsets.add(0, compiler);
      }
    }
    return toolsets;
  }

  /** Toolset 14.29 is the compiler that calls itself 1929. */
  static @Nullable HostCompiler inToolset(TargetPath cl) {
    Version toolset = Version.parse(cl.parent().parent().parent().parent().name());
    return toolset == null || toolset.major() != 14
        ? null
        : new HostCompiler(HostCompiler.Family.MSVC, Version.of(1900 + toolset.minor()), cl);
  }

  /** The one on Path; with none there the user may pick any, and the oldest suits most toolkits. */
  static List<HostCompiler> inOrderOfUse(
      List<WindowsFacts.VisualStudio> studios, @Nullable TargetPath onPath) {
    Set<HostCompiler> all = new LinkedHashSet<>();
    if (onPath != null) {
      Stream.concat(
              Stream.ofNullable(inToolset(onPath)),
              studios.stream()
                  .filter(studio -> onPath.isWithin(studio.root()))
                  .flatMap(studio -> studio.compilers().stream()))
          .limit(1)
          .forEach(cl -> all.add(new HostCompiler(cl.family(), cl.version(), onPath)));
    }
    studios.stream()
        .flatMap(studio -> studio.compilers().stream())
        .sorted(Comparator.comparing(HostCompiler::version))
        .forEach(all::add);
    return List.copyOf(all);
  }
}
