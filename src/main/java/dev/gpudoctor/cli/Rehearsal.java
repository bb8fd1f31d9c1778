package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.host.LiveHost;
import dev.gpudoctor.host.UserVariables;
import dev.gpudoctor.probe.driver.DriverChild;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs many commands in one JVM, so that the release build can record one class cache that serves
 * them all. Its argument is a file with a command on each line, and tabs between the words.
 */
public final class Rehearsal {
  private Rehearsal() {}

  public static void main(String[] args) throws IOException {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    Session session =
        new Session(System.in, out, err, false, UserVariables.of(System.getenv()), LiveHost::new);
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      if (Main.run(session, line.split("\t")) > Main.FINDINGS) {
        throw new IllegalStateException("this command failed: " + line);
      }
    }
    // Last, as it closes the streams.
    DriverChild.main(new String[0]);
  }
}
