package dev.gpudoctor.apply;

import dev.gpudoctor.host.AtomicFile;
import dev.gpudoctor.host.NativeNames;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes changes of variables last for one environment: conda's activate.d and deactivate.d, or
 * marked blocks in a venv's own scripts. Deactivation restores the variables.
 */
public final class ActivationHook {

  private static final Pattern DEACTIVATE =
      Pattern.compile(
          "(?m)^(deactivate ?\\(\\) ?\\{|function deactivate\\b[^\\r\\n]*|function global:deactivate\\b[^\\r\\n]*\\{)(?=\\r?$)");

  private static final List<String> CONDA_FOLDERS =
      List.of("etc", "etc/conda", "etc/conda/activate.d", "etc/conda/deactivate.d");

  /** One shell's scripts. Without a second file, deactivation is a function in the first. */
  private record Scripts(Dialect dialect, MarkedFile activate, @Nullable MarkedFile deactivate) {
    @Nullable Hook stored() {
      return activate.blocks().stream()
          .filter(block -> !block.heading().equals(MarkedFile.PLAIN))
          .findFirst()
          .map(block -> Hook.read(activate.path(), block.heading()))
          .orElse(null);
    }
  }

  private final Path prefix;
  private final boolean conda;
  private final boolean windows;
  private final Machine machine;

  public ActivationHook(PythonEnvironment environment, Machine machine) {
    this.prefix = NativeNames.path(environment.prefix().toString());
    this.conda = environment.kind() == PythonEnvironment.Kind.CONDA;
    this.windows = environment.prefix().isWindows();
    this.machine = machine;
    if (activationFiles().isEmpty()) {
      throw new InputException(Text.of("apply.no-environment", environment.prefix()));
    }
  }

  /** The scripts that run on activation, the usual shell's first. */
  public Map<Dialect, Path> activationFiles() {
    Map<Dialect, Path> files = new LinkedHashMap<>();
    for (Dialect dialect :
        windows
            ? List.of(Dialect.POWERSHELL, Dialect.CMD)
            : List.of(Dialect.SH, Dialect.FISH, Dialect.POWERSHELL)) {
      String name = dialect == Dialect.SH ? "activate" : "activate" + dialect.suffix;
      Path scripts = prefix.resolve(windows ? "Scripts" : "bin");
      Stream<Path> candidates =
          conda
              ? Stream.of(condaFile("activate.d", dialect))
              : Stream.of(name, "A" + name.substring(1))
                  .map(scripts::resolve)
                  .filter(Files::isRegularFile);
      candidates.findFirst().ifPresent(file -> files.put(dialect, file));
    }
    return files;
  }

  private Path condaFile(String folder, Dialect dialect) {
    // Hooks run in the order of their names, and ours must have the last word.
    return prefix.resolve("etc/conda/" + folder + "/zz-gpudoctor" + dialect.suffix);
  }

  /** The hook's lines in the usual shell, once these edits are added. */
  public List<String> preview(List<Edit> edits) throws IOException {
    Dialect usual = activationFiles().keySet().iterator().next();
    return new HookScript(usual, merged(edits), machine).activation();
  }

  public boolean holds(List<Edit> edits) throws IOException {
    return changes(merged(edits)).isEmpty();
  }

  /** Adds the edits to those that the hook has, in all of its files or in none. */
  public void apply(List<Edit> edits) throws IOException {
    Map<Path, Optional<byte[]>> changes = changes(merged(edits));
    List<String> folders = missingFolders();
    List<Path> fresh = changes.keySet().stream().filter(file -> !Files.exists(file)).toList();
    try {
      for (String folder : folders) {
        AtomicFile.adopt(Files.createDirectory(prefix.resolve(folder)));
      }
      AtomicFile.writeAll(changes);
    } catch (IOException e) {
      deleteIfEmpty(folders);
      throw e;
    }
    for (Path file : fresh) {
      AtomicFile.adopt(file);
    }
  }

  /** Takes the hook out, and returns the files that held it. */
  public Set<Path> undo() throws IOException {
    Hook stored = stored(read());
    Map<Path, Optional<byte[]>> changes = changes(Hook.NONE);
    AtomicFile.writeAll(changes);
    deleteIfEmpty(stored.folders());
    return changes.keySet();
  }

  private List<String> missingFolders() {
    return CONDA_FOLDERS.stream()
        .filter(folder -> conda && !Files.exists(prefix.resolve(folder)))
        .toList();
  }

  private void deleteIfEmpty(List<String> folders) throws IOException {
    for (int i = CONDA_FOLDERS.size() - 1; i >= 0; i--) {
      Path folder = prefix.resolve(CONDA_FOLDERS.get(i));
      try {
        if (folders.contains(CONDA_FOLDERS.get(i))) {
          Files.deleteIfExists(folder);
        }
      } catch (DirectoryNotEmptyException filledSince) {
        // It is no longer ours alone.
      }
    }
  }

  private Hook merged(List<Edit> edits) throws IOException {
    return stored(read()).with(edits, missingFolders());
  }

  private static Hook stored(List<Scripts> all) {
    return all.stream().map(Scripts::stored).filter(Objects::nonNull).findFirst().orElse(Hook.NONE);
  }

  /** Every script without our blocks, once each block is known to hold our lines alone. */
  private List<Scripts> read() throws IOException {
    List<Scripts> all = new ArrayList<>();
    for (Map.Entry<Dialect, Path> entry : activationFiles().entrySet()) {
      Dialect dialect = entry.getKey();
      Path separate =
          conda
              ? condaFile("deactivate.d", dialect)
              : dialect == Dialect.CMD ? entry.getValue().resolveSibling("deactivate.bat") : null;
      all.add(
          new Scripts(
              dialect,
              new MarkedFile(entry.getValue(), dialect),
              separate == null ? null : new MarkedFile(separate, dialect)));
    }
    for (Scripts scripts : all) {
      HookScript written =
          new HookScript(
              scripts.dialect(),
              Objects.requireNonNullElse(scripts.stored(), stored(all)),
              machine);
      MarkedFile deactivate = scripts.deactivate();
      for (MarkedFile.Block block : scripts.activate().blocks()) {
        scripts
            .activate()
            .requireOurs(
                block,
                block.heading().equals(MarkedFile.PLAIN)
                    ? List.of(scripts.dialect().restoreCall)
                    : written.block(deactivate == null));
      }
      if (deactivate != null) {
        deactivate.blocks().forEach(block -> deactivate.requireOurs(block, written.deactivation()));
      }
    }
    return all;
  }

  /** The new content of each file that differs; empty for one that is to go. */
  private Map<Path, Optional<byte[]>> changes(Hook hook) throws IOException {
    Map<Path, Optional<byte[]>> changes = new LinkedHashMap<>();
    for (Scripts scripts : read()) {
      if (!hook.edits().isEmpty()) {
        add(hook, scripts);
      }
      Stream.concat(Stream.ofNullable(scripts.deactivate()), Stream.of(scripts.activate()))
          .filter(MarkedFile::isChanged)
          .forEach(file -> changes.put(file.path(), file.content()));
    }
    return changes;
  }

  private void add(Hook hook, Scripts scripts) throws IOException {
    HookScript script = new HookScript(scripts.dialect(), hook, machine);
    MarkedFile deactivate = scripts.deactivate();
    if (deactivate != null) {
      deactivate.append(MarkedFile.PLAIN, script.deactivation());
    } else if (!script.deactivation().isEmpty()) {
      scripts.activate().insertAfter(DEACTIVATE, List.of(scripts.dialect().restoreCall));
    }
    scripts.activate().append(hook.heading(), script.block(deactivate == null));
  }
}
