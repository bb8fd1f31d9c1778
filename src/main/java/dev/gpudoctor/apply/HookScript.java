package dev.gpudoctor.apply;

import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.TargetPath;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The lines of a hook in one shell.
 *
 * @param shell writes a command in that shell, quoted
 */
record HookScript(Dialect dialect, List<Edit> edits, Function<Command, String> shell) {
  List<String> activation() {
    List<String> lines = new ArrayList<>();
    savedVariables().forEach(variable -> lines.add(dialect.save(variable)));
    for (Edit edit : edits) {
      String value = edit.value();
      if (edit.kind() == Edit.Kind.SET || value == null) {
        lines.add(shell.apply(new Command.Assign(edit.variable(), value)));
      } else if (edit.kind() == Edit.Kind.PREPEND) {
        lines.add(shell.apply(new Command.Prepend(edit.variable(), TargetPath.of(value))));
      } else {
        lines.addAll(removal(edit.variable(), value));
      }
    }
    return lines;
  }

  List<String> deactivation() {
    List<String> lines = new ArrayList<>();
    savedVariables().forEach(variable -> lines.add(dialect.restore(variable)));
    for (Edit edit : edits) {
      if (isPath(edit) && edit.kind() == Edit.Kind.PREPEND && edit.value() != null) {
        lines.addAll(removal(edit.variable(), edit.value()));
      }
    }
    return lines;
  }

  /**
   * PATH is the environment manager's to restore: a saved copy would put the environment back on
   * it.
   */
  private List<String> savedVariables() {
    return edits.stream().filter(edit -> !isPath(edit)).map(Edit::variable).distinct().toList();
  }

  private static boolean isPath(Edit edit) {
    return edit.variable().equalsIgnoreCase("PATH");
  }

  private List<String> removal(String variable, String entry) {
    return Stream.concat(
            Stream.of(shell.apply(new Command.Assign(Dialect.ENTRY, entry))),
            dialect.removal(variable).lines())
        .toList();
  }
}
