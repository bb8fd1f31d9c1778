package dev.gpudoctor.cli;

import dev.gpudoctor.model.Diagnosis;
import dev.gpudoctor.model.Severity;
import picocli.CommandLine.Option;

/** The options that turn findings into an exit code. */
final class GateOptions {
  /** The least severity that fails. */
  enum Threshold {
    ERROR,
    WARNING,
    NEVER
  }

  @Option(names = "--fail-on", paramLabel = "LEVEL")
  private Threshold failOn = Threshold.ERROR;

  int exitCode(Diagnosis diagnosis) {
    boolean fails =
        failOn != Threshold.NEVER
            && diagnosis.reaches(failOn == Threshold.ERROR ? Severity.ERROR : Severity.WARNING);
    return fails ? Main.FINDINGS : 0;
  }
}
