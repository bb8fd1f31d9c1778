package dev.gpudoctor.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How to start one of our main classes in a lean JVM of its own, for work that may crash or hang.
 */
public final class OwnJvm {
  private static final List<String> JVM_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS");

  private OwnJvm() {}

  /** A launcher names the file, which spares the first child the wait for the jar's copy. */
  private static List<String> options() {
    String file = System.getProperty("gpudoctor.options");
    if (file != null) {
      return List.of("@" + file);
    }
    try (InputStream in = requireNonNull(OwnJvm.class.getResourceAsStream("/jvm.options"))) {
      List<String> options = new ArrayList<>();
      for (String line : new String(in.readAllBytes(), UTF_8).split("\n")) {
        if (line.startsWith("-")) {
          options.add(line);
        }
      }
      return options;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<String> command(String mainClass) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options());
    command.addAll(
        List.of(
            // The driver's memory counts against the same limits.
            "-Xms24m",
            "-Xmx256m",
            // JNA asks for a logger, and this spares the reading of a configuration for it.
            "-Djava.util.logging.config.class=java.lang.Object",

            // Without this JNA runs ldconfig, and searches folders that the loader would not.
            "-Djna.platform.library.path="));
    String classCache = System.getProperty("gpudoctor.classCache");
    if (classCache != null) {
      // A JVM may load all that its cache holds, so a class can have a small one of its own.
      String own = classCache + mainClass.substring(mainClass.lastIndexOf('.'));
      command.add("-XX:SharedArchiveFile=" + (new File(own).isFile() ? own : classCache));
    }
    for (String property : List.of("jna.boot.library.path", "jna.nounpack")) {
      if (System.getProperty(property) != null) {
        command.add("-D" + property + "=" + System.getProperty(property));
      }
    }
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass));
    return command;
  }

  /** The user's variables, less those that would steer or stop a JVM. */
  public static Map<String, String> variables(Map<String, String> user) {
    Map<String, String> variables = new HashMap<>(user);
    JVM_VARIABLES.forEach(variables::remove);
    // Without /proc the loader cannot expand $ORIGIN, by which java finds its own libraries.
    if (File.separatorChar == '/' && !new File("/proc/self").exists()) {
      variables.merge(
          "LD_LIBRARY_PATH",
          System.getProperty("java.home") + "/lib",
          (users, ours) -> users + ":" + ours);
    }
    for (String name : List.of("LC_ALL", "MALLOC_ARENA_MAX")) {
      String launchers = System.getenv(name);
      if (launchers != null) {
        variables.put(name, launchers);
      }
    }
    return variables;
  }
}
