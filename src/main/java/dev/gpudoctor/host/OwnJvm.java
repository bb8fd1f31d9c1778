package dev.gpudoctor.host;

import java.io.File;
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

  public static List<String> command(String mainClass) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xms16m",
            "-Xmx256m",
            "-XX:CompressedClassSpaceSize=64m",
            "-XX:ReservedCodeCacheSize=32m",
            "-Xshare:auto",
            "-Xlog:disable",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:ArchiveRelocationMode=0",
            "-XX:C1MaxInlineSize=10",
            // JNA asks for a logger, and this spares the reading of a configuration for it.
            "-Djava.util.logging.config.class=java.lang.Object",
            // A crash in the driver must leave no file behind.
            "-XX:+SuppressFatalErrorMessage",
            "-XX:-CreateCoredumpOnCrash",
            "--enable-native-access=ALL-UNNAMED",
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
