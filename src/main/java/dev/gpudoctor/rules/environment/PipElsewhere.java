package dev.gpudoctor.rules.environment;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.LinuxFacts;
import dev.gpudoctor.model.PythonEnvironment;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Rule;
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
                        "pip-mismatch",
                        environment.kind() == PythonEnvironment.Kind.UV
                                || !environment.frameworks().isEmpty()
                            ? Severity.NOTE
                            : Severity.WARNING,
                        "pip",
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
