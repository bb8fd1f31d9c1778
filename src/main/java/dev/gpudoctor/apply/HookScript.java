package dev.gpudoctor.apply;

import dev.gpudoctor.finding.Command;
import dev.gpudoctor.shell.Spelling;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.snapshot.TargetPath;
import java.util.ArrayList;
import java.util.List;

/** The lines of a hook in one shell. */
record HookScript(Dialect dialect, Hook hook, Machine machine) {
  List<String> activation() {
    List<String> lines = new ArrayList<>();
    saved()
        .forEach(
            variable ->
                lines.addAll(
                    hook.format() == 1
                        ? List.of(FormatOne.save(dialect, variable))
                        : dialect.save(variable, "OLD")));
    for (Edit edit : hook.edits()) {
      String value = edit.value();
      if (edit.kind() == Edit.Kind.SET || value == null) {
        String line = line(new Command.Assign(edit.variable(), value));
        lines.addAll(edit.faulty().isEmpty() ? List.of(line) : List.of());
        edit.faulty()
            .forEach(faulty -> lines.addAll(dialect.guarded(edit.variable(), faulty, line)));
      } else if (edit.kind() == Edit.Kind.PREPEND) {
        lines.add(line(new Command.Prepend(edit.variable(), TargetPath.of(value))));
      } else {
        lines.addAll(dialect.shell.removal(edit.variable(), value));
      }
    }
    if (hook.format() > 1) {
      saved().forEach(variable -> lines.addAll(dialect.save(variable, "NEW")));
    }
    return lines;
  }

  List<String> deactivation() {
    List<String> lines = new ArrayList<>();
    saved()
        .forEach(
            variable ->
                lines.addAll(
                    hook.format() == 1
                        ? List.of(FormatOne.restore(dialect, variable))
                        : dialect.restore(variable)));
    for (Edit edit : hook.edits()) {
      if (Edit.isPath(edit.variable())
          && edit.kind() == Edit.Kind.PREPEND
          && edit.value() != null) {
        lines.addAll(dialect.shell.removal(edit.variable(), edit.value()));
      }
    }
    return lines;
  }

  /** The block that runs on activation. It may have to hold the way back too. */
  List<String> block(boolean withRestore) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                dialect.comment
                    + " Written by gpudoctor fix --apply; gpudoctor fix --undo takes it out."));
    lines.addAll(activation());
    if (withRestore && !deactivation().isEmpty()) {
      lines.add(dialect.functionStart);
      lines.addAll(deactivation());
      lines.add(dialect.functionEnd);
    }
    return lines;
  }

  private List<String> saved() {
    return hook.edits().stream()
        .map(Edit::variable)
        .filter(name -> !Edit.isPath(name))
        .distinct()
        .toList();
  }

  private String line(Command command) {
    return dialect.shell.line(command, machine, Spelling.AS_IT_IS);
  }
}
