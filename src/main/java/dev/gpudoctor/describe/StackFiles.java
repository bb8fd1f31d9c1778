package dev.gpudoctor.describe;

import dev.gpudoctor.host.NativeNames;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;

/** Tells which kind of file describes the stack, by its name and then by its content. */
final class StackFiles {
  private StackFiles() {}

  static void read(Description description, String name, InputStream standardInput) {
    SourceFile file;
    try {
      file =
          name.equals("-")
              ? SourceFile.read("stdin", Path.of(""), standardInput)
              : SourceFile.read(description.opening(NativeNames.path(name)));
    } catch (IOException | InvalidPathException e) {
      throw new InputException(Text.of("input.unreadable", name, e.getMessage()));
    }
    String lower = name.toLowerCase(Locale.ROOT);
    if (lower.endsWith(".lock") || hasLine(file, "[[package]]")) {
      new TomlFiles(description, file).lock();
    } else if (lower.endsWith(".toml")
        || hasLine(file, "[project]")
        || hasLine(file, "[tool.poetry")) {
      new TomlFiles(description, file).project();
    } else if (lower.endsWith(".yml")
        || lower.endsWith(".yaml")
        || hasLine(file, "dependencies:")) {
      CondaFile.read(description, file);
    } else if (file.text().contains("PyTorch version")) {
      CollectEnvFile.read(description, file);
    } else if (lower.contains("dockerfile")
        || lower.contains("containerfile")
        || hasLine(file, "FROM ")) {
      new DockerFile(description, file).read();
    } else {
      new RequirementsFile(description).read(file);
    }
  }

  private static boolean hasLine(SourceFile file, String start) {
    return file.text().lines().anyMatch(line -> line.startsWith(start));
  }
}
