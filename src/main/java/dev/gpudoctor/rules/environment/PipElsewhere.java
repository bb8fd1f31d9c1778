package dev.gpudoctor.rules.environment;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.LinuxFacts;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Optional;

/** The {@code pip} on {@code PATH} installs into another environment than {@code python} reads. */
public final class PipElsewhere implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    LinuxFacts.Pip pip = analysis.snapshot().linuxOrUnknown().pip();
    if (pip == null
        || pip.prefix().equals(pip.pythonPrefix())
        || analysis.snapshot().linuxOrUnknown().mounted()) {
      return List.of();
    }
    Optional<PythonEnvironment> active =
        analysis.snapshot().environments().stream()
            .filter(
                environment ->
                    analysis
                        .folders()
                        .real(environment.prefix().resolve("lib"))
                        .map(TargetPath::parent)
                        .orElse(environment.prefix())
                        .equals(pip.pythonPrefix()))
            .findFirst();
    // uv makes its environments without pip on purpose, and a framework that is there did not go
    // astray.
    return active.stream()
        .map(
            environment ->
                Finding.of(
                        FindingId.PIP_MISMATCH,
                        environment.kind() == PythonEnvironment.Kind.UV
                                || !environment.frameworks().isEmpty()
                            ? Severity.NOTE
                            : Severity.WARNING,
                        Subject.tool("pip"),
                        Text.of("environment.pip"))
                    .evidence(
                        "environment.label.pip",
                        Text.of("environment.pip.serves", pip.script(), pip.prefix()))
                    .evidence("environment.label.python", environment.executable())
                    .remedy(
                        environment.hasPip()
                            ? Action.Advice.of(
                                Text.of("environment.pip.fix"),
                                Command.run(environment.executable(), "-m", "pip", "--version"))
                            : Action.Advice.of(
                                Text.of("environment.pip.fix.install"),
                                Command.run(
                                    environment.executable(), "-m", "ensurepip", "--default-pip")))
                    .build())
        .toList();
  }
}
