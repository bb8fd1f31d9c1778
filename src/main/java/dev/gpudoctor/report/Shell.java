package dev.gpudoctor.report;

import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.TargetPath;
import java.util.HexFormat;
import java.util.stream.Collectors;

/** Writes commands for a shell. Every word stays text, whatever it holds. */
public enum Shell {
  BASH,
  ZSH,
  FISH,
  POWERSHELL,
  CMD;

  public static Shell usualOn(Os os) {
    return os == Os.WINDOWS ? POWERSHELL : BASH;
  }

  /** The line for a command on that machine. */
  public String line(Command command, Machine machine, Redactor redactor) {
    if (command instanceof Command.Assign assign) {
      return assign.value() == null
          ? unset(assign.variable())
          : assign(assign.variable(), redactor.mark(assign.value()));
    }
    if (command instanceof Command.Prepend prepend) {
      return prepend(
          prepend.variable(),
          redactor.mark(prepend.folder().toString()),
          machine.os().pathSeparator());
    }
    Command.Run run = (Command.Run) command;
    String words =
        run.words().stream()
            .map(word -> quote(redactor.mark(word)))
            .collect(Collectors.joining(" "));
    if (this == POWERSHELL && (words.startsWith("'") || words.startsWith("\""))) {
      words = "& " + words;
    }
    return run.asRoot() && !machine.administrator() && machine.os() != Os.WINDOWS
        ? "sudo " + words
        : words;
  }

  private String unset(String variable) {
    return switch (this) {
      case BASH, ZSH -> "unset " + variable;
      case FISH -> "set -e " + variable;
      case POWERSHELL -> powerShellVariable(variable) + " = $null";
      case CMD -> cmdSet(variable + "=", "");
    };
  }

  private String assign(String variable, String value) {
    return switch (this) {
      case BASH, ZSH -> "export " + variable + "=" + quote(value);
      case FISH -> "set -gx " + variable + " " + quote(value);
      case POWERSHELL -> powerShellVariable(variable) + " = " + powerShellString(value);
      case CMD -> cmdSet(variable + "=" + value, "");
    };
  }

  /** An empty entry would mean the working directory, so none is left behind an unset variable. */
  private String prepend(String variable, String folder, String separator) {
    return switch (this) {
      case BASH, ZSH ->
          assign(variable, folder) + "${" + variable + ":+" + separator + "$" + variable + "}";
      case FISH ->
          "set -gx "
              + variable
              + " "
              + quote(folder)
              + " (string match -v '' -- $"
              + variable
              + ")";
      case POWERSHELL ->
          "$env:"
              + variable
              + " = ("
              + powerShellString(folder + separator)
              + " + $env:"
              + variable
              + ").TrimEnd('"
              + separator
              + "')";
      case CMD -> cmdSet(variable + "=" + folder + separator, "%" + variable + "%");
    };
  }

  private String quote(String word) {
    String plain = this == POWERSHELL ? "_./:\\=+-" : this == CMD ? "_./:\\+-" : "_./:=+,@-";
    if (!word.isEmpty()
        && word.charAt(0) != '='
        // PowerShell cuts what looks like a parameter at its first dot or colon.
        && !(this == POWERSHELL && word.matches("-(?!-).*[.:].*"))
        && word.chars()
            .allMatch(c -> (c < 128 && Character.isLetterOrDigit(c)) || plain.indexOf(c) >= 0)) {
      return word;
    }
    return switch (this) {
      case BASH, ZSH, FISH -> posixWord(word);
      case POWERSHELL -> powerShellString(word);
      case CMD -> cmdWord(word);
    };
  }

  private String posixWord(String word) {
    StringBuilder out = new StringBuilder("'");
    for (int i = 0; i < word.length(); i++) {
      char c = word.charAt(i);
      if (c == Redactor.HOME || c == Redactor.USER) {
        out.append(c == Redactor.HOME ? "'\"$HOME\"'" : "'\"$USER\"'");
      } else if (Messages.isControl(c)) {
        String escape = "\\u" + HexFormat.of().toHexDigits(c);
        out.append(this == FISH ? "'" + escape + "'" : "'$'" + escape + "''");
      } else if (c == '\'' || (c == '\\' && this == FISH)) {
        out.append(this == FISH ? "\\" + c : "'\\''");
      } else {
        out.append(c);
      }
    }
    String quoted = out.append('\'').toString();
    return quoted.startsWith("''\"$") ? quoted.substring(2) : quoted;
  }

  private static String powerShellString(String text) {
    if (text.chars()
        .noneMatch(c -> c == Redactor.HOME || c == Redactor.USER || Messages.isControl((char) c))) {
      // PowerShell takes curly quotes for straight ones.
      return "'" + text.replaceAll("['\u2018-\u201b]", "$0$0") + "'";
    }
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == Redactor.HOME || c == Redactor.USER) {
        out.append(c == Redactor.HOME ? "${HOME}" : "$([Environment]::UserName)");
      } else if (Messages.isControl(c)) {
        out.append("$([char]").append((int) c).append(')');
      } else {
        out.append("`$\"\u201c\u201d\u201e".indexOf(c) >= 0 ? "`" : "").append(c);
      }
    }
    return out.append('"').toString();
  }

  private static String powerShellVariable(String name) {
    return name.matches("\\w+") ? "$env:" + name : "${env:" + name.replaceAll("[`{}]", "`$0") + "}";
  }

  /**
   * Quotes protect all but quotes and percent signs. Text with those goes bare, with a caret before
   * each live character.
   */
  private static String cmdSet(String assignment, String tail) {
    return assignment.contains("\"") || assignment.contains("%")
        ? "set " + cmdText(assignment.replaceAll("[\"%^&|<>()]", "^$0")) + tail
        : "set \"" + cmdText(assignment) + tail + "\"";
  }

  /**
   * Between percent signs that stand outside the quotes is no variable's name. Programs halve the
   * backslashes that come before a quote.
   */
  private static String cmdWord(String word) {
    String escaped =
        word.replaceAll("(\\\\+)(?=[\"%]|$)", "$1$1").replace("\"", "\"\"").replace("%", "\"%\"");
    return "\"" + cmdText(escaped) + "\"";
  }

  /** A line of cmd cannot hold control codes. */
  private static String cmdText(String text) {
    return text.replaceAll("\\p{Cc}", "")
        .replace(String.valueOf(Redactor.HOME), TargetPath.WINDOWS_HOME)
        .replace(String.valueOf(Redactor.USER), "%USERNAME%");
  }
}
