package dev.gpudoctor.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Builds real binaries in a folder. A test whose tool is absent is skipped, with the reason. */
public final class Gcc {
  private final Path folder;
  private final String compiler;

  private Gcc(Path folder, String compiler) {
    this.folder = folder;
    this.compiler = compiler;
  }

  /** The machine's own gcc, for ELF files. Relative paths in flags start at the folder. */
  public static Gcc in(Path folder) {
    assumeTrue(System.getProperty("os.name").equals("Linux"), "gcc makes ELF files only on Linux");
    return new Gcc(folder, "gcc");
  }

  /** A cross compiler, such as that for "x86_64-w64-mingw32". */
  public static Gcc cross(String target, Path folder) {
    return new Gcc(folder, target + "-gcc");
  }

  public Path library(String file, String source, String... flags) throws IOException {
    return compile(file, source, List.of("-shared", "-fPIC"), flags);
  }

  public Path program(String file, String source, String... flags) throws IOException {
    return compile(file, source, List.of(), flags);
  }

  private Path compile(String file, String source, List<String> kind, String... flags)
      throws IOException {
    Path output = folder.resolve(file);
    Files.createDirectories(output.getParent());
    Path input = Files.writeString(Files.createTempFile(folder, "source", ".c"), source);
    List<String> arguments = new ArrayList<>(kind);
    arguments.addAll(List.of("-o", output.toString(), input.toString()));
    arguments.addAll(List.of(flags));
    run(compiler, arguments.toArray(String[]::new));
    Files.delete(input);
    return output;
  }

  /** Runs any tool in the folder and returns what it printed; it must succeed. */
  public String run(String tool, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(locate(tool)));
    command.addAll(List.of(arguments));
    Path log = Files.createTempFile(folder, "tool", ".log");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      boolean succeeded = process.waitFor(60, TimeUnit.SECONDS) && process.exitValue() == 0;
      String output = Files.readString(log);
      if (!succeeded) {
        throw new IOException(command + " failed:\n" + output);
      }
      return output;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    } finally {
      process.destroyForcibly();
      Files.delete(log);
    }
  }

  private static String locate(String tool) {
    List<String> folders =
        new ArrayList<>(List.of(System.getenv("PATH").split(File.pathSeparator)));
    folders.add("/sbin");
    List<File> found =
        folders.stream().map(f -> new File(f, tool)).filter(File::canExecute).toList();
    assumeTrue(!found.isEmpty(), tool + " is not installed");
    return found.get(0).getPath();
  }
}
