package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.Doctor;
import dev.gpudoctor.host.AtomicFile;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.report.JsonReport;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.Redactor;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.report.Shell;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.report.TextReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that every command has: the data to judge by, and the form and place of the result.
 */
final class OutputOptions {
  /** The forms of a result. */
  enum Format {
    TEXT,
    JSON
  }

  @Option(names = "--format", paramLabel = "FORMAT")
  private @Nullable Format format;

  @Option(names = "--json")
  private boolean json;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE")
  private @Nullable Path file;

  @Option(names = "--no-redact")
  private boolean keepNames;

  @Option(names = "--matrix", paramLabel = "DIR")
  private @Nullable Path matrixFolder;

  @Option(names = {"-v", "--verbose"})
  private boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true)
  boolean help;

  private @Nullable Matrix matrix;

  Format format() {
    if (format != null) {
      return json ? Format.JSON : format;
    }
    return json || String.valueOf(file).endsWith(".json") ? Format.JSON : Format.TEXT;
  }

  @Nullable Path file() {
    return file;
  }

  Matrix matrix() {
    if (matrix == null) {
      matrix = matrixFolder == null ? Matrix.embedded() : Matrix.in(matrixFolder);
    }
    return matrix;
  }

  Messages messages() {
    return new Messages(Messages.ENGLISH);
  }

  /** Only text on standard output keeps the user's names: everything else tends to be passed on. */
  Style style(Session session, Snapshot snapshot) {
    boolean onScreen = format() == Format.TEXT && file == null;
    Map<String, String> variables = session.variables();
    List<String> accounts =
        Stream.of(
                variables.get("USER"),
                variables.get("LOGNAME"),
                variables.get("USERNAME"),
                variables.get("SUDO_USER"),
                System.getProperty("user.name"))
            .filter(Objects::nonNull)
            .toList();
    Redactor redactor = new Redactor(snapshot, accounts, !keepNames && !onScreen);
    boolean colour =
        onScreen
            && session.terminal()
            && variables.getOrDefault("NO_COLOR", "").isEmpty()
            && !"dumb".equals(variables.get("TERM"));
    boolean fish =
        onScreen
            && snapshot.os() != Os.WINDOWS
            && variables.getOrDefault("SHELL", "").endsWith("/fish");
    return new Style(
        messages().through(redactor),
        redactor,
        fish ? Shell.FISH : Shell.usualOn(snapshot.os()),
        verbose,
        colour);
  }

  /** Writes a diagnosis in the chosen format. */
  void report(Session session, Doctor.Result result, JsonReport.Fields extra) {
    Snapshot snapshot = result.analysis().snapshot();
    Style style = style(session, snapshot);
    ReportView view = ReportView.of(result.analysis(), result.diagnosis(), style);
    write(
        session,
        format() == Format.JSON
            ? JsonReport.render(view, snapshot, style.redactor(), extra)
            : new TextReport(style).render(view));
  }

  void write(Session session, String result) {
    if (file == null) {
      session.out().print(result);
      return;
    }
    try {
      AtomicFile.write(file, result.getBytes(UTF_8));
    } catch (IOException e) {
      throw new InputException(Text.of("input.unwritable", file, AtomicFile.reason(e)));
    }
  }
}
