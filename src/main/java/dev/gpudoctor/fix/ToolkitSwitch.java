package dev.gpudoctor.fix;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The variables that make one toolkit the only one in use. Applied twice, they change nothing. */
public final class ToolkitSwitch {
  /** A toolkit's usual folders, which stay on people's paths after it is gone. */
  private static final Pattern USUAL =
      Pattern.compile(
          "(?i)(/usr/local|/opt)/cuda(-[0-9.]+)?/.*|.*\\\\NVIDIA GPU Computing Toolkit\\\\CUDA\\\\v[0-9.]+\\\\.*");

  private final Analysis analysis;
  private final Snapshot snapshot;

  public ToolkitSwitch(Analysis analysis) {
    this.analysis = analysis;
    this.snapshot = analysis.snapshot();
  }

  /** The newest toolkit of that series, one with a compiler before one without. */
  public @Nullable Toolkit find(Version wanted) {
    return snapshot.toolkits().stream()
        .filter(
            toolkit ->
                Stream.of(toolkit.version(), toolkit.nvcc().value())
                    .anyMatch(version -> version != null && version.isIn(wanted)))
        .max(
            Comparator.<Toolkit, Boolean>comparing(toolkit -> !toolkit.nvcc().isAbsent())
                .thenComparing(toolkit -> Objects.requireNonNullElse(toolkit.release(), wanted))
                .thenComparing(toolkit -> !isShared(toolkit)))
        .orElse(null);
  }

  public List<Command> to(Toolkit toolkit) {
    boolean windows = snapshot.os() == Os.WINDOWS;
    TargetPath root = toolkit.root();
    Toolkit.Contents contents = toolkit.contents();
    List<TargetPath> programs =
        contents == null || contents.programFolders().isEmpty()
            ? List.of(root.resolve("bin"))
            : contents.programFolders();
    List<TargetPath> libraries =
        contents == null ? List.of(root.resolve("lib64")) : contents.libraryFolders();
    List<Command> commands = new ArrayList<>();
    // A prefix that holds much else must not jump the queue: its python would come with it.
    commands.add(
        list(
            "PATH",
            isShared(toolkit) && entries("PATH").contains(programs.get(0).toString())
                ? List.of()
                : programs,
            toolkit));
    if (!windows) {
      commands.add(list("LD_LIBRARY_PATH", isShared(toolkit) ? List.of() : libraries, toolkit));
    }
    for (String variable : List.of("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT")) {
      if (variable.equals(windows ? "CUDA_PATH" : "CUDA_HOME")
          || snapshot.variable(variable) != null) {
        commands.add(new Command.Assign(variable, root.toString()));
      }
    }
    return commands;
  }

  private Command list(String variable, List<TargetPath> first, Toolkit chosen) {
    List<String> entries = new ArrayList<>(first.stream().map(TargetPath::toString).toList());
    List<String> dropped = new ArrayList<>();
    for (String entry : entries(variable)) {
      // An empty entry is the working directory, which nobody means.
      if (!entry.isEmpty()
          && !first.contains(TargetPath.of(entry))
          && !belongsToAnother(TargetPath.of(entry), chosen)) {
        entries.add(entry);
      } else {
        dropped.add(entry);
      }
    }
    return new Command.EditList(
        variable,
        dropped,
        first,
        entries.isEmpty() ? null : String.join(snapshot.os().pathSeparator(), entries));
  }

  private List<String> entries(String variable) {
    return SearchPaths.entries(snapshot.os(), variable, snapshot.variable(variable));
  }

  private boolean belongsToAnother(TargetPath entry, Toolkit chosen) {
    TargetPath real = analysis.folders().real(entry).orElse(entry);
    // The compat folder holds a driver, which other toolkits need as much.
    if (entry.name().equals("compat") || (entry.isWithin(chosen.root()) && !isShared(chosen))) {
      return false;
    }
    return USUAL.matcher(entry.toString()).matches()
        || snapshot.toolkits().stream()
            .anyMatch(
                toolkit ->
                    !isShared(toolkit)
                        && (real.isWithin(toolkit.root()) || entry.isWithin(toolkit.root())));
  }

  /** Whether it is installed into the system's or an environment's prefix. */
  private boolean isShared(Toolkit toolkit) {
    TargetPath root = toolkit.root();
    return List.of("/", "/usr", "/usr/local").contains(root.toString())
        || root.equals(snapshot.machine().home())
        || root.toString().equals(snapshot.variable("CONDA_PREFIX"))
        || snapshot.environments().stream()
            .anyMatch(environment -> environment.prefix().equals(root));
  }
}
