package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.host.AtomicFile;
import dev.gpudoctor.host.NativeNames;
import dev.gpudoctor.host.OutputFile;
import dev.gpudoctor.report.Format;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A form of the result, and where it goes. With no file, that is standard output. */
record Destination(Format format, @Nullable OutputFile file) {
  static Destination of(Format format, @Nullable Path path) {
    return new Destination(
        format, path == null || path.toString().equals("-") ? null : new OutputFile(path));
  }

  /** From {@code FILE} or {@code FORMAT=FILE}. */
  static Destination parse(String typed) {
    Format chosen = Format.impliedBy(typed);
    String name = typed;
    for (Format each : Format.values()) {
      String prefix = ReportView.lowerCase(each) + "=";
      if (typed.startsWith(prefix)) {
        chosen = each;
        name = typed.substring(prefix.length());
      }
    }
    if (chosen == null || name.isEmpty()) {
      throw new InputException(Text.of("input.also", typed));
    }
    try {
      return of(chosen, NativeNames.path(name));
    } catch (InvalidPathException e) {
      throw new InputException(Text.of("input.bad-value", "--also", typed));
    }
  }

  boolean isScreen() {
    return format == Format.TEXT && file == null;
  }

  /** Refuses the whole run before anything is written, where a file would be lost. */
  static void requireNoLoss(List<Destination> destinations, List<Path> inputs) {
    List<Path> taken = new ArrayList<>();
    for (Destination destination : destinations) {
      OutputFile file = destination.file();
      if (file == null || file.isStream()) {
        continue;
      }
      if (inputs.stream().anyMatch(file::isSameFile)) {
        throw new InputException(Text.of("input.output-is-input", file.path()));
      }
      Path whole = file.path().toAbsolutePath().normalize();
      if (taken.contains(whole) || taken.stream().anyMatch(file::isSameFile)) {
        throw new InputException(Text.of("input.output-twice", file.path()));
      }
      taken.add(whole);
    }
  }

  private int descriptor() {
    return file == null ? OutputFile.STANDARD_OUTPUT : file.descriptor();
  }

  /** Whether it is standard output or standard error, under any name. */
  boolean isConsole() {
    int descriptor = descriptor();
    return descriptor == OutputFile.STANDARD_OUTPUT || descriptor == OutputFile.STANDARD_ERROR;
  }

  void write(Session session, String result) {
    if (file == null || isConsole()) {
      PrintWriter stream =
          descriptor() == OutputFile.STANDARD_OUTPUT ? session.out() : session.err();
      stream.print(session.charset().equals(UTF_8) ? result : format.inAscii(result));
      stream.flush();
      return;
    }
    try {
      file.write(result.getBytes(UTF_8));
    } catch (IOException e) {
      throw new InputException(Text.of("input.unwritable", file.path(), AtomicFile.reason(e)));
    }
  }
}
