package dev.gpudoctor.cli;

import dev.gpudoctor.Doctor;
import dev.gpudoctor.finding.Diagnosis;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.host.NativeNames;
import dev.gpudoctor.rules.gate.Gate;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options, and the project's file, that turn findings into an exit code. */
final class GateOptions {
  /** The least severity that fails. */
  enum Threshold {
    ERROR,
    WARNING,
    NEVER
  }

  @Option(names = "--require", paramLabel = "NEED")
  private List<String> needs = new ArrayList<>();

  @Option(names = "--ignore", paramLabel = "ID", split = ",")
  private List<String> waivers = new ArrayList<>();

  @Option(names = "--fail-on", paramLabel = "LEVEL")
  private @Nullable Threshold failOn;

  @Option(names = "--config", paramLabel = "FILE")
  private @Nullable Path configFile;

  @Option(names = "--no-config")
  private boolean noConfig;

  private List<String> unknownIds = List.of();

  /**
   * The result under {@code --require}, {@code --ignore} and the project's file. Call it before
   * reporting.
   */
  Doctor.Result apply(Session session, Doctor.Result result) {

    if (noConfig && configFile != null) {
      throw new InputException(Text.of("input.exclusive", "--config", "--no-config"));
    }
    ConfigFile config =
        configFile != null
            ? ConfigFile.read(configFile)
            : noConfig ? null : ConfigFile.find(NativeNames.path(NativeNames.workingDirectory()));
    if (config == null && needs.isEmpty() && waivers.isEmpty()) {
      return result;
    }
    Gate gate = new Gate(result.analysis());
    if (config != null) {
      gate.add(NativeNames.name(session.reading(config.file())), config.require(), config.ignore());
      failOn = failOn == null ? config.failOn() : failOn;
    }
    gate.add(null, needs, waivers);
    unknownIds = gate.waivers().stream().filter(id -> FindingId.find(id) == null).sorted().toList();
    return new Doctor.Result(result.analysis(), gate.apply(result.diagnosis()));
  }

  /** Told and not refused: the project's file may be written for a later release. */
  void finish(Session session) {
    unknownIds.forEach(id -> session.complain(Text.of("gate.unknown-id", id)));
  }

  Severity leastFailing() {
    return failOn == Threshold.WARNING ? Severity.WARNING : Severity.ERROR;
  }

  int exitCode(Diagnosis diagnosis) {

    boolean fails = failOn != Threshold.NEVER && diagnosis.reaches(leastFailing());
    return fails ? Main.FINDINGS : 0;
  }
}
