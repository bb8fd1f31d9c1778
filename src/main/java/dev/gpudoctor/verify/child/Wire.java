package dev.gpudoctor.verify.child;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Map;

/**
 * A child's side of the talk with its parent: marked lines of tab-separated {@code key=value}
 * fields. The Python scripts and the nvcc program speak the same.
 */
public final class Wire {
  public static final String MARK = "@gpudoctor\t";

  private static final PrintStream OUT =
      new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);

  private Wire() {}

  static void say(String event, Map<String, ?> fields) {
    StringBuilder line = new StringBuilder("\n" + MARK + event);
    fields.forEach(
        (key, value) ->
            line.append('\t')
                .append(key)
                .append('=')
                .append(value.toString().replace('\t', ' ').replace('\n', ' ')));
    OUT.println(line);
  }

  /** Waits until no other child is timing anything. The turn ends with the step. */
  static void awaitTurn() {
    say("turn", Map.of());
    try {
      if (System.in.read() < 0) {
        // The parent is gone.
        Runtime.getRuntime().halt(1);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
