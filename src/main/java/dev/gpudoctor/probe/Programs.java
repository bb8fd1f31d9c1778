package dev.gpudoctor.probe;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds programs on {@code PATH}. One dead folder there delays the answer and does not stop it. */
public final class Programs {
  private static final List<String> NAMES =
      List.of(
          "python", "python3", "nvcc", "nvidia-smi", "uv", "conda", "mamba", "micromamba", "sudo");

  private final Map<String, List<TargetPath>> found = new HashMap<>();

  private @Nullable String silence;

  public Programs(Host host) {
    Set<TargetPath> folders = new LinkedHashSet<>(folders(host));
    host.deadline()
        .share(0.3)
        .each(folders, folder -> Fact.of(programsIn(host, folder)))
        .forEach(
            (folder, in) -> {
              if (Reason.LATE.ends(in.unavailable())
                  && first("python") == null
                  && first("python3") == null) {
                silence = folder + ": " + in.unavailable();
              }
              in.orElse(Map.of())
                  .forEach(
                      (name, path) ->
                          found.computeIfAbsent(name, unused -> new ArrayList<>()).add(path));
            });
  }

  /** A folder that gave no answer may hold the Python that the shell would start. */
  @Nullable String silenceBeforePython() {
    return silence;
  }

  public static List<TargetPath> folders(Host host) {
    return host.entriesOf("PATH").stream()
        // Shells, unlike the DLL loader, take the quotes off an entry.
        .map(entry -> host.isWindows() ? entry.replace("\"", "") : entry)
        .map(host.workingDirectory()::resolve)
        .toList();
  }

  /** A path that the user gave as an option, where no shell may have expanded the tilde. */
  public static TargetPath typed(Host host, String given) {
    TargetPath home = host.home();
    return (given.startsWith("~/") || given.startsWith("~\\")) && home != null
        ? home.resolve(given.substring(2))
        : host.workingDirectory().resolve(given);
  }

  private static Map<String, TargetPath> programsIn(Host host, TargetPath folder) {
    Map<String, TargetPath> programs = new HashMap<>();
    if (host.isWindows()) {
      // The Store's aliases are of a kind that only a listing shows.
      boolean aliases = folder.name().equalsIgnoreCase("WindowsApps");
      for (String name : aliases ? List.of("python", "python3") : List.of("cl")) {
        Glob.expand(host, folder, name + (aliases ? ".ex?" : ".exe"))
            .forEach(program -> programs.put(name, program));
      }
    }
    for (String name : NAMES) {
      TargetPath program = folder.resolve(host.isWindows() ? name + ".exe" : name);
      if (host.isExecutable(program)) {
        programs.put(name, program);
      }
    }
    return programs;
  }

  /** Every match, in the order of {@code PATH}. */
  public List<TargetPath> all(String name) {
    return found.getOrDefault(name, List.of());
  }

  public @Nullable TargetPath first(String name) {
    return all(name).isEmpty() ? null : all(name).get(0);
  }

  public Map<String, TargetPath> firstOfEach() {
    Map<String, TargetPath> first = new TreeMap<>();
    found.forEach((name, paths) -> first.put(name, paths.get(0)));
    return first;
  }
}
