package dev.gpudoctor.probe.windows;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.Dlls;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.WindowsFacts;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what only Windows and WSL have. */
public final class WindowsProbe {
  private static final String KNOWN_DLLS =
      "HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\KnownDLLs";
  private static final int IMPORT_LIBRARY_BYTES = 256 << 10;

  /** Compiled only where they are needed: every check passes through this class. */
  private static final class Patterns {
    static final Pattern TOOLKIT_VARIABLE =
        Pattern.compile("(?i)\\s*CUDA[\\s_-]*(PATH|HOME)([\\s_-]*V?\\d+[._ ]\\d+)?\\s*");
    static final Pattern CUDNN_DLL = Pattern.compile("(cudnn64_\\d+\\.dll)");
    static final Pattern DRIVER_PACKAGE =
        Pattern.compile(
            "((?:nvidia-(?:driver|dkms|utils|headless|compute-utils)|libnvidia-compute|cuda-drivers)"
                + "(?:-\\d{3}[a-z-]*)?|libcuda1|nvidia-open)(?::\\w+)?\\.list");
  }

  private WindowsProbe() {}

  /** Whether the snapshot keeps this variable: a toolkit's own, or a misspelling of one. */
  public static boolean keepsVariable(String name) {
    return name.strip().regionMatches(true, 0, "CUDA", 0, 4)
        && !name.equalsIgnoreCase("CUDA_PATH")
        && !name.equalsIgnoreCase("CUDA_HOME")
        && Patterns.TOOLKIT_VARIABLE.matcher(name).matches();
  }

  public static Fact<WindowsFacts> read(Host host, Machine machine) {
    if (machine.os() == Os.WSL) {
      return Fact.of(WindowsFacts.of(List.of(), wsl(host, machine)));
    }
    WindowsPath path = new WindowsPath(host);
    List<WindowsFacts.VisualStudio> studios = VisualStudios.read(host);
    return Fact.of(
        new WindowsFacts(
            VisualStudios.inOrderOfUse(studios, machine.programs().get("cl")),
            DisplayAdapters.read(host).map(WindowsFacts.Adapters::new).value(),
            path.saved(),
            path.oddEntries(),
            host.registryValues(KNOWN_DLLS).orElse(Map.of()).values().stream()
                .filter(Dlls::isDll)
                .toList(),
            studios,
            WindowsPlaces.toolkits(host, path).stream()
                .map(root -> host.realPath(root).value())
                .filter(Objects::nonNull)
                .distinct()
                .map(root -> toolkitFiles(host, root))
                .toList(),
            null));
  }

  private static WindowsFacts.ToolkitFiles toolkitFiles(Host host, TargetPath root) {
    String library = host.readText(root.resolve("lib/x64/cudnn.lib"), IMPORT_LIBRARY_BYTES).value();
    return new WindowsFacts.ToolkitFiles(
        root,
        Glob.names(host, root.resolve(WindowsFacts.ToolkitFiles.INTEGRATION), "*"),
        Glob.names(host, root.resolve("include"), "cudnn*.h"),
        library != null,
        KeyValues.find(Patterns.CUDNN_DLL, library));
  }

  private static WindowsFacts.Wsl wsl(Host host, Machine machine) {
    Set<String> packages = new TreeSet<>();
    for (String name : host.list(TargetPath.of("/var/lib/dpkg/info")).orElse(List.of())) {
      Matcher m = Patterns.DRIVER_PACKAGE.matcher(name);
      if (m.matches()) {
        packages.add(m.group(1));
      }
    }
    // WSL 1 has no kernel, and makes up a release such as 4.4.0-19041-Microsoft.
    String kernel = String.valueOf(machine.kernel());
    return new WindowsFacts.Wsl(
        kernel.startsWith("4.4.") && kernel.endsWith("-Microsoft") ? 1 : 2,
        host.variables().get("WSL_DISTRO_NAME"),
        host.exists(TargetPath.of("/dev/dxg")),
        List.copyOf(packages));
  }
}
