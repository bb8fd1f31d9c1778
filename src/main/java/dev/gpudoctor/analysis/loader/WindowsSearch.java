package dev.gpudoctor.analysis.loader;

import dev.gpudoctor.snapshot.Dlls;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The search orders of Windows. One order serves a whole load: the DLL that was asked for and all
 * that it imports.
 */
public final class WindowsSearch implements SearchOrder {
  /** The flags of {@code LoadLibraryEx}, as they are used. */
  public enum Mode {
    /** No flag: the program's folder, the system's, the working directory, Path. */
    CLASSIC,
    /** LOAD_WITH_ALTERED_SEARCH_PATH: the DLL's own folder replaces the program's. */
    ALTERED,
    /** Python 3.8: the DLL's folder, the program's, those added, System32. No Path. */
    SAFE,
    /** The safe order, and after a failure the classic one. */
    SAFE_THEN_CLASSIC
  }

  private static final Pattern PYTHON_DLL = Pattern.compile("(?i)python\\d+t?\\.dll");

  private final Snapshot snapshot;
  private final Folders folders;
  private final @Nullable PythonEnvironment environment;
  private final @Nullable TargetPath programFolder;
  private final Mode mode;
  private final Map<TargetPath, Source> places = new LinkedHashMap<>();

  /** The classic order in the environment's Python, or with none in a program of no folder. */
  public WindowsSearch(
      Snapshot snapshot, Folders folders, @Nullable PythonEnvironment environment) {
    this(snapshot, folders, environment, Mode.CLASSIC, null, List.of());
  }

  /**
   * The order for a file that is loaded by its path.
   *
   * @param added the folders given to {@code os.add_dll_directory}
   */
  public WindowsSearch(
      Snapshot snapshot,
      Folders folders,
      @Nullable PythonEnvironment environment,
      Mode mode,
      @Nullable TargetPath ownFolder,
      List<TargetPath> added) {
    this.snapshot = snapshot;
    this.folders = folders;
    this.environment = environment;
    this.mode = mode;
    TargetPath interpreter = environment == null ? null : environment.interpreter();
    this.programFolder = interpreter == null ? null : interpreter.parent();
    boolean packaged = isPackaged(environment);
    add(mode == Mode.CLASSIC ? null : ownFolder, Source.Via.OWN_FOLDER);
    add(mode == Mode.ALTERED && !packaged ? null : programFolder, Source.Via.PROGRAM_FOLDER);
    List<TargetPath> system = snapshot.libraries().systemFolders();
    // conda's Python adds this folder itself, and activation puts it on Path.
    TargetPath conda =
        environment != null && environment.kind() == PythonEnvironment.Kind.CONDA
            ? environment.prefix().resolve("Library/bin")
            : null;
    if (mode == Mode.SAFE || mode == Mode.SAFE_THEN_CLASSIC) {
      added.forEach(folder -> add(folder, Source.Via.ADDED));
      add(conda, Source.Via.ADDED);
    }
    system.stream().limit(1).forEach(folder -> add(folder, Source.Via.SYSTEM));
    if (mode != Mode.SAFE && !packaged) {
      system.forEach(folder -> add(folder, Source.Via.SYSTEM));
      add(snapshot.machine().workingDirectory(), Source.Via.WORKING_FOLDER);
      Map<TargetPath, Source> path = path(snapshot);
      add(conda == null || path.containsKey(conda) ? null : conda, Source.Via.ADDED);
      path.forEach(places::putIfAbsent);
    }
  }

  /** A Store app searches neither the working directory nor Path. */
  public static boolean isPackaged(@Nullable PythonEnvironment environment) {
    TargetPath interpreter = environment == null ? null : environment.interpreter();
    return interpreter != null
        && interpreter.parent().parent().name().equalsIgnoreCase("WindowsApps");
  }

  /** The folders that Path gives the loader. */
  public static Map<TargetPath, Source> path(Snapshot snapshot) {
    Map<TargetPath, Source> path = new LinkedHashMap<>();
    TargetPath start = snapshot.machine().workingDirectory();
    List<String> entries = SearchPaths.entries(Os.WINDOWS, "PATH", snapshot.variable("PATH"));
    for (int i = 0; start != null && i < entries.size(); i++) {
      String entry = entries.get(i);
      TargetPath folder = SearchPaths.windowsFolder(entry, start);
      boolean odd =
          snapshot.windows() != null
              && snapshot.windows().oddEntries().stream().anyMatch(o -> o.entry().equals(entry));
      if (folder != null && !odd) {
        path.putIfAbsent(folder, new Source(Source.Via.VARIABLE, "PATH", entry, i + 1, null));
      }
    }
    return path;
  }

  private void add(@Nullable TargetPath folder, Source.Via via) {
    if (folder != null) {
      places.putIfAbsent(folder, Source.of(via));
    }
  }

  @Override
  public List<Hit> search(String name, List<Copy> requesters) {
    boolean known =
        snapshot.windows() != null
            && snapshot.windows().knownDlls().stream().anyMatch(name::equalsIgnoreCase);
    List<Hit> hits = new ArrayList<>();
    places.forEach(
        (folder, source) -> {
          Fact<Copy> copy = folders.find(folder, name, source);
          if (!copy.isAbsent()) {
            hits.add(new Hit(copy, !known || source.via() == Source.Via.SYSTEM));
          }
        });
    return hits;
  }

  /** Python has loaded these from its own folder before any extension asks. */
  @Override
  public Map<String, Source> preloads() {
    Map<String, Source> preloads = new LinkedHashMap<>();
    if (programFolder != null && mode == Mode.CLASSIC) {
      preloads.put(
          programFolder.resolve("vcruntime140.dll").toString(),
          Source.of(Source.Via.PROGRAM_FOLDER));
    }
    return preloads;
  }

  @Override
  public @Nullable TargetPath asPath(String name, @Nullable Copy requester) {
    return TargetPath.of(name).isWindows() ? TargetPath.of(name) : null;
  }

  @Override
  public boolean isBuiltIn(String name) {
    return Dlls.isApiSet(name) || (environment != null && PYTHON_DLL.matcher(name).matches());
  }

  @Override
  public boolean isWindows() {
    return true;
  }
}
