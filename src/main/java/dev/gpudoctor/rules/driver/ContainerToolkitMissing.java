package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.shell.Distro;
import dev.gpudoctor.snapshot.Landmark;
import dev.gpudoctor.snapshot.LinuxFacts;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A host has a working driver and Docker, and nothing that hands the one to the other. */
final class ContainerToolkitMissing implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    LinuxFacts linux = snapshot.linuxOrUnknown();
    if (snapshot.os() != Os.LINUX
        || snapshot.isContainer()
        || snapshot.isSlurmJob()
        || !analysis.driver().isRunning()
        || !linux.has(Landmark.DOCKER)
        || !linux.lacks(Landmark.CONTAINER_TOOLKIT)) {
      return List.of();
    }
    Distro distro = new Distro(snapshot);
    List<Command> commands = new ArrayList<>(distro.addRepository());
    Optional.ofNullable(distro.install(List.of("nvidia-container-toolkit")))
        .ifPresent(commands::add);
    commands.add(Command.asRoot("nvidia-ctk", "runtime", "configure", "--runtime=docker"));
    commands.add(Command.asRoot("systemctl", "restart", "docker"));
    // Docker may be there for other things, unless it is set to use the missing runtime.
    return List.of(
        Finding.of(
                FindingId.CONTAINER_TOOLKIT_MISSING,
                linux.dockerNamesRuntime() ? Severity.WARNING : Severity.NOTE,
                Subject.tool("docker"),
                Text.of("driver.container-toolkit"))
            .evidence("missing", "nvidia-container-toolkit")
            .evidence("shows-as", "could not select device driver \"\" with capabilities: [[gpu]]")
            .remedy(new Action.Advice(Text.of("driver.container-toolkit.fix"), commands))
            .build());
  }
}
