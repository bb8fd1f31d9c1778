package dev.gpudoctor.probe.windows;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Where Windows and NVIDIA's installers put things, and where users unzip them. */
public final class WindowsPlaces {
  private static final String TOOLKITS = "NVIDIA GPU Computing Toolkit/CUDA";
  private static final String TOOLKITS_KEY =
      "HKLM\\SOFTWARE\\NVIDIA Corporation\\GPU Computing Toolkit\\CUDA";

  /** Below a toolkit, or a folder that an archive of cuDNN or zlib was unpacked into. */
  private static final List<String> DLL_FOLDERS =
      List.of(
          "bin",
          "bin/x64",
          "bin/1?.*",
          "bin/1?.*/x64",
          "lib/x64",
          "cud*/bin",
          "cud*/bin/x64",
          "dll_x64");

  private WindowsPlaces() {}

  public static TargetPath windows(Host host) {
    return folder(host, "SystemRoot", "C:\\Windows");
  }

  public static TargetPath programFiles(Host host) {
    return folder(host, "ProgramFiles", "C:\\Program Files");
  }

  static TargetPath programFiles32(Host host) {
    return folder(host, "ProgramFiles(x86)", "C:\\Program Files (x86)");
  }

  private static TargetPath folder(Host host, String variable, String usual) {
    return Objects.requireNonNullElse(host.pathIn(variable), TargetPath.of(usual));
  }

  /** In the loader's order. */
  public static List<TargetPath> systemFolders(Host host) {
    TargetPath windows = windows(host);
    return List.of(windows.resolve("System32"), windows.resolve("System"), windows);
  }

  /** Today's place, that of drivers before 2019, and the driver's own package. */
  public static List<TargetPath> nvidiaSmi(Host host) {
    TargetPath system = windows(host).resolve("System32");
    List<TargetPath> places =
        Stream.of(system, programFiles(host).resolve("NVIDIA Corporation/NVSMI"))
            .map(folder -> folder.resolve("nvidia-smi.exe"))
            .filter(host::isExecutable)
            .toList();
    return places.isEmpty()
        ? Glob.expand(host, system, "DriverStore/FileRepository/nv*/nvidia-smi.exe")
        : places;
  }

  /** The folders that may be toolkits. */
  public static Set<TargetPath> toolkits(Host host, WindowsPath path) {
    Set<TargetPath> roots =
        new LinkedHashSet<>(Glob.expand(host, programFiles(host), TOOLKITS + "/v*"));
    roots.addAll(subkeyFolders(host, TOOLKITS_KEY, "", "InstallDir"));
    List<TargetPath> named = new ArrayList<>(path.toolkitVariables());
    path.folders().stream().filter(WindowsPlaces::namesCuda).forEach(named::add);
    for (TargetPath folder : named) {
      roots.add(folder.name().equalsIgnoreCase("bin") ? folder.parent() : folder);
    }
    return roots;
  }

  /** The folder that a value names below each subkey, as installers record their versions. */
  public static List<TargetPath> subkeyFolders(Host host, String key, String below, String value) {
    return host.registryKeys(key).orElse(List.of()).stream()
        .map(name -> host.registryValues(key + "\\" + name + below).orElse(Map.of()))
        .map(values -> TargetPath.of(values.getOrDefault(value, "")))
        .filter(TargetPath::isWindows)
        .toList();
  }

  /** The loader's folders, and those that a fix might add. */
  public static Set<TargetPath> libraries(Host host, List<Toolkit> toolkits) {
    WindowsPath path = new WindowsPath(host);
    Set<TargetPath> folders = new LinkedHashSet<>(path.folders());
    folders.add(host.workingDirectory());
    host.entriesOf("PATH").stream()
        .map(entry -> SearchPaths.windowsFolder(entry, host.workingDirectory()))
        .filter(Objects::nonNull)
        .forEach(folders::add);

    Set<TargetPath> roots = new LinkedHashSet<>(toolkits(host, path));
    toolkits.forEach(toolkit -> roots.add(toolkit.root()));
    Stream.of("CUDNN", "CUDNN_HOME", "CUDNN_PATH", "CUDNN_ROOT")
        .map(host::pathIn)
        .filter(Objects::nonNull)
        .forEach(roots::add);
    TargetPath programs = programFiles(host);
    roots.addAll(Glob.expand(host, programs, "NVIDIA/CUDNN/v*"));
    TargetPath drive = windows(host).parent();
    List<TargetPath> parents =
        new ArrayList<>(
            List.of(
                drive,
                drive.resolve("tools"),
                programs,
                programs.resolve(TOOLKITS),
                programs.resolve(TOOLKITS).parent()));
    TargetPath home = host.home();
    if (home != null) {
      parents.addAll(List.of(home, home.resolve("Downloads"), home.resolve("Desktop")));
    }
    for (TargetPath parent : parents) {
      roots.addAll(Glob.expand(host, parent, "cud*"));
      roots.addAll(Glob.expand(host, parent, "zlib*"));
    }
    folders.addAll(roots);
    host.deadline()
        .share(0.3)
        .each(roots, root -> Fact.of(dllFolders(host, root)))
        .values()
        .forEach(found -> folders.addAll(found.orElse(List.of())));
    return folders;
  }

  /** The plain ones are listed even where absent: frameworks search them by name. */
  private static List<TargetPath> dllFolders(Host host, TargetPath root) {
    List<TargetPath> folders =
        new ArrayList<>(List.of(root.resolve("bin"), root.resolve("bin/x64")));
    if (host.isFolder(root)) {
      DLL_FOLDERS.forEach(pattern -> folders.addAll(Glob.expand(host, root, pattern)));
    }
    return folders;
  }

  private static boolean namesCuda(TargetPath folder) {
    return folder.toString().toLowerCase(Locale.ROOT).contains("cud");
  }
}
