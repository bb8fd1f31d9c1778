package dev.gpudoctor.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The entry point of gpudoctor.cmd. A batch file cannot compare the times of files, so the jar says
 * itself when it is older than its sources.
 */
public final class CheckoutStart {
  /** Tells the launcher to build and start again. No command exits with it. */
  private static final int STALE = 75;

  private CheckoutStart() {}

  public static void main(String[] args) throws IOException {
    Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
    long built = Files.getLastModifiedTime(jar).toMillis();
    for (String source : List.of("../pom.xml", "../src/main", "../compat-matrix")) {
      Path start = jar.resolveSibling(source);
      try (Stream<Path> newer =
          Files.exists(start)
              ? Files.find(
                  start,
                  Integer.MAX_VALUE,
                  (path, file) -> file.lastModifiedTime().toMillis() > built)
              : Stream.empty()) {
        if (newer.findAny().isPresent()) {
          System.exit(STALE);
        }
      }
    }
    Main.main(args);
  }
}
