package dev.gpudoctor.probe.linux;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.probe.Programs;
import dev.gpudoctor.snapshot.HostCompiler;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The host compilers that nvcc may call, its default first. With no nvcc, none is started. */
final class CompilerProbe {
  private static final Pattern NUMBERED =
      Pattern.compile("(?:^|-)(?:gcc|g\\+\\+|clang(?:\\+\\+)?)-(\\d+(?:\\.\\d+)?)$");

  private CompilerProbe() {}

  static List<HostCompiler> read(Host host, List<Toolkit> toolkits) {
    Toolkit active = Toolkit.active(toolkits);
    if (active == null || active.nvcc().isAbsent()) {
      return List.of();
    }
    // nvcc searches its own folder first, and Debian's wrapper one of its own.
    List<TargetPath> folders =
        new ArrayList<>(
            List.of(
                active
                    .root()
                    .resolve(
                        active.root().toString().equals("/usr")
                            ? "lib/nvidia-cuda-toolkit/bin"
                            : "bin")));
    folders.addAll(Programs.folders(host));
    String named = HostCompiler.namedBy(host.variables(), active.release());
    TargetPath program = find(host, folders, named == null ? "gcc" : named);
    HostCompiler chosen = program == null ? null : identify(host, program);
    if (chosen == null) {
      return List.of();
    }
    List<HostCompiler> compilers = new ArrayList<>(List.of(chosen));
    for (TargetPath other : Glob.expand(host, TargetPath.of("/usr/bin"), "g++-*")) {
      Optional.ofNullable(byName(other, other)).ifPresent(compilers::add);
    }
    return compilers;
  }

  private static @Nullable TargetPath find(Host host, List<TargetPath> folders, String name) {
    if (name.contains("/")) {
      TargetPath path = host.workingDirectory().resolve(name);
      return host.isFolder(path) ? path.resolve("gcc") : path;
    }
    return folders.stream()
        .map(folder -> folder.resolve(name))
        .filter(host::isExecutable)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable HostCompiler identify(Host host, TargetPath program) {
    String banner = host.run(program, List.of("--version")).orElse("");
    Version clang =
        Version.parse(KeyValues.find(Pattern.compile("clang version (\\d+(?:\\.\\d+)+)"), banner));
    if (clang != null) {
      return new HostCompiler(HostCompiler.Family.CLANG, clang, program);
    }
    Version gcc =
        Version.parse(
            KeyValues.find(
                Pattern.compile("\\A\\S*(?:cc|\\+\\+)\\S* \\(.*?\\) (\\d+(?:\\.\\d+)+)"), banner));
    if (gcc != null) {
      return new HostCompiler(HostCompiler.Family.GCC, gcc, program);
    }
    // One that may not be run still tells its release by its name, or by its private folder's.
    TargetPath real = host.realPath(program).orElse(program);
    HostCompiler named = byName(program, real);
    List<TargetPath> own = Glob.expand(host, real.parent().parent(), "libexec/gcc/*/*");
    Version only = own.size() == 1 ? Version.parse(own.get(0).name()) : null;
    return named != null || only == null || real.name().contains("clang")
        ? named
        : new HostCompiler(HostCompiler.Family.GCC, only, program);
  }

  private static @Nullable HostCompiler byName(TargetPath program, TargetPath real) {
    Version version = Version.parse(KeyValues.find(NUMBERED, real.name()));
    return version == null
        ? null
        : new HostCompiler(
            real.name().contains("clang") ? HostCompiler.Family.CLANG : HostCompiler.Family.GCC,
            version,
            program);
  }
}
