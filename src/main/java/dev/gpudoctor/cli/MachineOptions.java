package dev.gpudoctor.cli;

import dev.gpudoctor.Doctor;
import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.probe.Prober;
import dev.gpudoctor.report.StoredReport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose the machine and the environment to examine. */
final class MachineOptions {
  private static final int MAX_TIMEOUT_SECONDS = 86_400;

  @Option(names = "--python", paramLabel = "EXE_OR_DIR")
  private @Nullable String python;

  @Option(names = "--from", paramLabel = "REPORT")
  private @Nullable Path report;

  @Option(names = "--matconvnet", paramLabel = "DIR")
  private @Nullable String matconvnet;

  @Option(names = "--static")
  private boolean filesOnly;

  @Option(names = "--timeout", paramLabel = "SECONDS")
  private double timeout = 10;

  boolean isLive() {
    return report == null;
  }

  Duration timeout() {
    if (!(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS)) {
      throw new InputException(Text.of("input.timeout", MAX_TIMEOUT_SECONDS));
    }
    return Duration.ofMillis((long) Math.ceil(timeout * 1000));
  }

  /**
   * The facts: from the report, or probed now. A command that needs no word from the driver saves
   * the wait.
   */
  Snapshot snapshot(Session session, Supplier<Matrix> matrix, boolean needsDriver) {
    if (report == null) {
      return Doctor.examine(
          session.host().apply(new Deadline(timeout())),
          new Prober.Request(python, matconvnet, needsDriver && !filesOnly),
          matrix);
    }
    if (python != null) {
      throw new InputException(Text.of("input.exclusive", "--python", "--from"));
    }
    return StoredReport.read(report);
  }
}
