package dev.gpudoctor.probe;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.windows.WindowsPlaces;
import dev.gpudoctor.snapshot.CudnnHeader;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.MatlabFacts;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds MATLAB and MatConvNet. MATLAB is never started. */
final class MatlabProbe {
  private static final int MAX_BYTES = 32 << 10;
  private static final String MARKER = "matlab/vl_compilenn.m";

  /** Compiled only on a machine that has either. */
  private static final class Patterns {
    static final Pattern RELEASE = Pattern.compile("\\b(R20\\d\\d[ab])\\b");
    static final Pattern VERSION = Pattern.compile("(?:VER *= *|matconvnet-)(1\\.0-beta\\d{1,3})");
    static final Pattern NVIDIA = Pattern.compile("(?i)(lib)?cu(dart|blas|dnn).*");
  }

  private MatlabProbe() {}

  static Fact<MatlabFacts> read(Host host, Prober.Request request) {
    List<MatlabFacts.Matlab> installations =
        roots(host).stream().map(root -> matlab(host, root)).toList();
    TargetPath sources =
        request.matconvnet() == null
            ? nearby(host, !installations.isEmpty())
            : named(host, request.matconvnet());
    return installations.isEmpty() && sources == null
        ? Fact.absent()
        : Fact.of(
            new MatlabFacts(installations, sources == null ? null : matconvnet(host, sources)));
  }

  /** Those on PATH, then the rest, the newest first. */
  private static List<TargetPath> roots(Host host) {
    String program = host.isWindows() ? "matlab.exe" : "matlab";
    List<TargetPath> installed = new ArrayList<>();
    if (host.isWindows()) {
      installed.addAll(Glob.expand(host, WindowsPlaces.programFiles(host), "MATLAB/R20*"));
      installed.addAll(
          WindowsPlaces.subkeyFolders(host, "HKLM\\SOFTWARE\\MathWorks\\MATLAB", "", "MATLABROOT"));
    } else {
      Stream.concat(
              Stream.of("/usr/local", "/opt").map(TargetPath::of), Stream.ofNullable(host.home()))
          .flatMap(parent -> Stream.of("MATLAB", "matlab").map(parent::resolve))
          .forEach(parent -> installed.addAll(Glob.expand(host, parent, "R20*")));
    }
    installed.sort(Comparator.comparing(TargetPath::name).reversed());
    List<TargetPath> programs = new ArrayList<>();
    Programs.folders(host).forEach(folder -> programs.add(folder.resolve(program)));
    installed.forEach(root -> programs.add(root.resolve("bin/" + program)));
    return host.deadline().share(0.3).each(programs, host::realPath).values().stream()
        .map(Fact::value)
        .filter(Objects::nonNull)
        .map(real -> real.parent().parent())
        .distinct()
        .filter(root -> installed.contains(root) || release(host, root) != null)
        .toList();
  }

  private static @Nullable String release(Host host, TargetPath root) {
    String stated = host.readText(root.resolve("VersionInfo.xml"), MAX_BYTES).orElse("");
    return KeyValues.find(Patterns.RELEASE, stated + " " + root.name());
  }

  private static MatlabFacts.Matlab matlab(Host host, TargetPath root) {
    List<String> toolboxes = host.list(root.resolve("toolbox")).orElse(List.of());
    // The folder was renamed in R2019b.
    boolean parallel =
        Stream.of("parallel", "distcomp")
            .anyMatch(name -> host.isFolder(root.resolve("toolbox/" + name)));
    TargetPath bin = root.resolve(host.isWindows() ? "bin/win64" : "bin/glnxa64");
    return new MatlabFacts.Matlab(
        root,
        release(host, root),
        (parallel || toolboxes.contains("matlab")) ? parallel : null,
        nvidiaAmong(host.list(bin).orElse(List.of())));
  }

  private static List<String> nvidiaAmong(List<String> names) {
    return names.stream().filter(Patterns.NVIDIA.asMatchPredicate()).sorted().toList();
  }

  private static TargetPath named(Host host, String given) {
    TargetPath folder = Programs.typed(host, given).normalized();
    return Stream.of(folder, folder.parent())
        .filter(root -> host.isFolder(folder) && host.exists(root.resolve(MARKER)))
        .findFirst()
        .orElseThrow(() -> new InputException(Text.of("matlab.not-matconvnet", given, MARKER)));
  }

  private static @Nullable TargetPath nearby(Host host, boolean hasMatlab) {
    List<TargetPath> places = new ArrayList<>(List.of(host.workingDirectory()));
    TargetPath home = host.home();
    if (hasMatlab) {
      places.addAll(Glob.expand(host, host.workingDirectory(), "matconvnet*"));
      if (home != null) {
        places.addAll(Glob.expand(host, home, "Documents/MATLAB/matconvnet*"));
        places.addAll(Glob.expand(host, home, "matconvnet*"));
      }
    }
    return places.stream()
        .filter(root -> host.exists(root.resolve(MARKER)))
        .findFirst()
        .orElse(null);
  }

  private static MatlabFacts.MatConvNet matconvnet(Host host, TargetPath root) {
    String makefile = host.readText(root.resolve("Makefile"), MAX_BYTES).orElse("");
    List<MatlabFacts.Cudnn> cudnns = new ArrayList<>();
    for (String pattern : List.of("local/include", "local/*/include", "local/*/*/include")) {
      for (TargetPath include : Glob.expand(host, root, pattern)) {
        CudnnHeader header = CudnnHeaderProbe.in(host, include);
        String library = host.isWindows() ? "lib/x64/cudnn.lib" : "lib64/libcudnn.so";
        if (header != null && host.exists(include.parent().resolve(library))) {
          cudnns.add(new MatlabFacts.Cudnn(include.parent(), header.version()));
        }
      }
    }
    TargetPath mex =
        root.resolve("matlab/mex/vl_nnconv." + (host.isWindows() ? "mexw64" : "mexa64"));
    return new MatlabFacts.MatConvNet(
        root,
        Version.parse(KeyValues.find(Patterns.VERSION, makefile + " " + root.name())),
        host.exists(mex) ? new MatlabFacts.Mex(mex, List.of(), List.of()) : null,
        cudnns);
  }
}
