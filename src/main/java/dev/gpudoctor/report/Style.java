package dev.gpudoctor.report;

import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Machine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How results are put into words.
 *
 * @param messages already redacting its arguments
 */
public record Style(
    Messages messages, Redactor redactor, Shell shell, boolean verbose, boolean colour) {
  /** ANSI colours. Nothing depends on them. */
  public enum Ink {
    RED("1;31"),
    YELLOW("1;33"),
    GREEN("32"),
    BOLD("1"),
    DIM("2");

    private final String code;

    Ink(String code) {
      this.code = code;
    }
  }

  public String paint(Ink ink, String text) {
    return colour ? "\u001b[" + ink.code + "m" + text + "\u001b[0m" : text;
  }

  /** This style, for the shell that the user chose, if any. */
  public Style forShell(@Nullable Shell chosen) {
    return chosen == null ? this : new Style(messages, redactor, chosen, verbose, colour);
  }

  /** The commands as lines for the shell, quoted and redacted. */
  public List<String> lines(List<Command> commands, Machine machine) {
    return commands.stream().map(command -> shell.line(command, machine, redactor)).toList();
  }
}
