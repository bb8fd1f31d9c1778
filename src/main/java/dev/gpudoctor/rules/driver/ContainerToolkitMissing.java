package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Distro;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Landmark;
import dev.gpudoctor.model.LinuxFacts;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Rule;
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
                "container-toolkit-missing",
                linux.dockerNamesRuntime() ? Severity.WARNING : Severity.NOTE,
                "docker",
                Text.of("driver.container-toolkit"))
            .evidence("missing", "nvidia-container-toolkit")
            .evidence("shows-as", "could not select device driver \"\" with capabilities: [[gpu]]")
            .remedy(new Action.Advice(Text.of("driver.container-toolkit.fix"), commands))
            .build());
  }
}
