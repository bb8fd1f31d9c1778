package dev.gpudoctor.cli;

import dev.gpudoctor.Doctor;
import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.host.AtomicFile;
import dev.gpudoctor.model.Diagnosis;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.report.StoredReport;
import dev.gpudoctor.report.diff.DiffReport;
import dev.gpudoctor.report.diff.Fleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Compares the reports of two machines, or of a cluster. */
@CommandLine.Command(sortOptions = false)
final class DiffCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "REPORT")
  private List<Path> given = new ArrayList<>();

  @Mixin private OutputOptions output = new OutputOptions();
  private final Session session;

  DiffCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    List<Path> files = given.stream().flatMap(path -> reportsAt(path).stream()).toList();
    if (files.size() < 2) {
      throw new InputException(Text.of("diff.too-few"));
    }
    Fleet fleet = new Fleet(output.matrix());
    int unread = 0;
    for (Path file : files) {
      try {
        fleet.add(file, StoredReport.readWhole(file));
      } catch (InputException e) {
        // One dead node must not hide the state of the others.
        session.complain(e.text());
        unread++;
      }
    }
    if (files.size() - unread >= 2) {
      DiffReport report =
          new DiffReport(fleet, this::judge, snapshot -> output.style(session, snapshot));
      output.write(
          session, output.format() == OutputOptions.Format.JSON ? report.json() : report.text());
    }
    return unread == 0 ? 0 : Main.BAD_INPUT;
  }

  private Map.Entry<Analysis, Diagnosis> judge(Snapshot snapshot) {
    Doctor.Result result = Doctor.diagnose(snapshot, output.matrix());
    return Map.entry(result.analysis(), result.diagnosis());
  }

  /** A folder stands for its JSON files, which may be more than a command line holds. */
  private static List<Path> reportsAt(Path path) {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(file -> file.toString().endsWith(".json")).sorted().toList();
    } catch (IOException e) {
      throw new InputException(Text.of("input.unreadable", path, AtomicFile.reason(e)));
    }
  }
}
