package dev.gpudoctor.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.finding.Command;
import dev.gpudoctor.privacy.Redactor;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.shell.Spelling;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.text.RawText;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How results are put into words.
 *
 * @param messages which are made to redact their arguments
 * @param terminal the encoding in which a shell will read the commands
 */
public record Style(
    Messages messages,
    Redactor redactor,
    Shell shell,
    boolean verbose,
    boolean colour,
    Charset terminal)
    implements Spelling {
  public Style {
    messages = messages.through(redactor, terminal);
  }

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
    return chosen == null ? this : new Style(messages, redactor, chosen, verbose, colour, terminal);
  }

  /** The commands as lines for the shell, quoted and redacted. */
  public List<String> lines(List<Command> commands, Machine machine) {
    return commands.stream()
        .map(command -> shell.line(command, machine, this))
        .flatMap(String::lines)
        .toList();
  }

  @Override
  public String of(String word) {
    String marked = redactor.mark(word);
    return terminal.equals(UTF_8)
        ? marked
        : Pattern.compile("[^" + HOME + USER + "]+")
            .matcher(marked)
            .replaceAll(
                part -> Matcher.quoteReplacement(RawText.spelledFor(terminal, part.group())));
  }

  @Override
  public boolean keeps(String word) {
    return redactor.keeps(word);
  }
}
