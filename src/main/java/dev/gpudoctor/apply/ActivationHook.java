package dev.gpudoctor.apply;

import dev.gpudoctor.host.AtomicFile;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Json;
import dev.gpudoctor.model.PythonEnvironment;
import dev.gpudoctor.model.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes changes of variables last for one environment: conda's activate.d and deactivate.d, or
 * marked blocks in a venv's own scripts. Deactivation restores the variables.
 */
public final class ActivationHook {
  private static final int FORMAT = 1;
  private static final Pattern DEACTIVATE =
      Pattern.compile(
          "(?m)^(deactivate ?\\(\\) ?\\{|function deactivate\\b[^\\r\\n]*|function global:deactivate\\b[^\\r\\n]*\\{)(?=\\r?$)");
  private static final Map<Dialect, String> SUFFIXES =
      Map.of(
          Dialect.SH,
          ".sh",
          Dialect.FISH,
          ".fish",
          Dialect.POWERSHELL,
          ".ps1",
          Dialect.CMD,
          ".bat");
  private static final List<String> CONDA_FOLDERS =
      List.of("etc", "etc/conda", "etc/conda/activate.d", "etc/conda/deactivate.d");

  /**
   * What a hook says of itself on its first line, so that a later run can add to it or take it out.
   *
   * @param folders those that it had to make
   */
  record Stored(int format, List<Edit> edits, List<String> folders) {}

  private final Path prefix;
  private final boolean conda;
  private final boolean windows;
  private final BiFunction<Dialect, Command, String> shell;

  /** The shell writes a command in a dialect, quoted. */
  public ActivationHook(PythonEnvironment environment, BiFunction<Dialect, Command, String> shell) {
    this.prefix = Path.of(environment.prefix().toString());
    this.conda = environment.kind() == PythonEnvironment.Kind.CONDA;
    this.windows = environment.prefix().isWindows();
    this.shell = shell;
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
      String name = dialect == Dialect.SH ? "activate" : "activate" + SUFFIXES.get(dialect);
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
    return prefix.resolve("etc/conda/" + folder + "/zz-gpudoctor" + SUFFIXES.get(dialect));
  }

  /** The hook's lines in the usual shell, once these edits are added. */
  public List<String> preview(List<Edit> edits) throws IOException {
    Dialect usual = activationFiles().keySet().iterator().next();
    return script(usual, merged(edits).edits()).activation();
  }

  public boolean holds(List<Edit> edits) throws IOException {
    return changes(merged(edits)).isEmpty();
  }

  /** Adds the edits to those that the hook has. Each file is replaced atomically. */
  public void apply(List<Edit> edits) throws IOException {
    Stored stored = merged(edits);
    Map<Path, byte[]> changes = changes(stored);
    for (String folder : stored.folders()) {
      Files.createDirectories(prefix.resolve(folder));
    }
    write(changes);
  }

  /** Takes the hook out, and returns the files that held it. */
  public Set<Path> undo() throws IOException {
    Stored stored = stored();
    Map<Path, byte[]> changes = changes(new Stored(FORMAT, List.of(), List.of()));
    write(changes);
    for (int i = CONDA_FOLDERS.size() - 1; stored != null && i >= 0; i--) {
      // File.delete leaves a folder that something else has filled since.
      if (stored.folders().contains(CONDA_FOLDERS.get(i))) {
        prefix.resolve(CONDA_FOLDERS.get(i)).toFile().delete();
      }
    }
    return changes.keySet();
  }

  private static void write(Map<Path, byte[]> changes) throws IOException {
    for (Map.Entry<Path, byte[]> change : changes.entrySet()) {
      if (change.getValue().length == 0) {
        Files.delete(change.getKey());
      } else {
        AtomicFile.write(change.getKey(), change.getValue());
      }
    }
  }

  private Stored merged(List<Edit> edits) throws IOException {
    Stored old = stored();
    List<Edit> all =
        Stream.concat(old == null ? Stream.empty() : old.edits().stream(), edits.stream())
            .distinct()
            .toList();
    List<String> folders =
        old != null
            ? old.folders()
            : CONDA_FOLDERS.stream()
                .filter(folder -> conda && !Files.exists(prefix.resolve(folder)))
                .toList();
    return new Stored(FORMAT, all, folders);
  }

  private @Nullable Stored stored() throws IOException {
    for (Map.Entry<Dialect, Path> file : activationFiles().entrySet()) {
      for (String heading : new MarkedFile(file.getValue(), file.getKey()).headings()) {
        if (!heading.equals("-")) {
          return decode(file.getValue(), heading);
        }
      }
    }
    return null;
  }

  private static Stored decode(Path file, String heading) {
    try {
      Stored stored = Json.MAPPER.readValue(Base64.getUrlDecoder().decode(heading), Stored.class);
      if (stored.format() == FORMAT) {
        return stored;
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new InputException(Text.of("apply.foreign-hook", file));
    }
    throw new InputException(Text.of("apply.foreign-hook", file));
  }

  /** The new content of each file that differs; empty for one that is to go. */
  private Map<Path, byte[]> changes(Stored stored) throws IOException {
    String heading =
        Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(Json.MAPPER.writeValueAsBytes(stored));
    Map<Path, MarkedFile> files = new LinkedHashMap<>();
    for (Map.Entry<Dialect, Path> entry : activationFiles().entrySet()) {
      Dialect dialect = entry.getKey();
      HookScript script = script(dialect, stored.edits());
      MarkedFile activate = new MarkedFile(entry.getValue(), dialect);
      Path separate =
          conda
              ? condaFile("deactivate.d", dialect)
              : dialect == Dialect.CMD ? entry.getValue().resolveSibling("deactivate.bat") : null;
      MarkedFile deactivate = separate == null ? null : new MarkedFile(separate, dialect);
      if (separate != null && deactivate != null) {
        files.put(separate, deactivate);
      }
      files.put(entry.getValue(), activate);
      if (stored.edits().isEmpty()) {
        continue;
      }
      List<String> lines =
          new ArrayList<>(
              List.of(
                  dialect.comment
                      + " Written by gpudoctor fix --apply; gpudoctor fix --undo takes it out."));
      lines.addAll(script.activation());
      if (deactivate != null) {
        deactivate.append("-", script.deactivation());
      } else if (!script.deactivation().isEmpty()) {
        activate.insertAfter(DEACTIVATE, List.of(dialect.restoreCall));
        lines.add(dialect.functionStart);
        lines.addAll(script.deactivation());
        lines.add(dialect.functionEnd);
      }
      activate.append(heading, lines);
    }
    Map<Path, byte[]> changes = new LinkedHashMap<>();
    files.forEach(
        (path, file) -> {
          if (file.isChanged()) {
            changes.put(path, file.content());
          }
        });
    return changes;
  }

  private HookScript script(Dialect dialect, List<Edit> edits) {
    return new HookScript(dialect, edits, command -> shell.apply(dialect, command));
  }
}
