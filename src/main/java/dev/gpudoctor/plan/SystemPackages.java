package dev.gpudoctor.plan;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Fix;
import dev.gpudoctor.matrix.Library;
import dev.gpudoctor.shell.Distro;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Specifier;
import dev.gpudoctor.version.Version;
import java.util.Collection;
import java.util.List;

/** Commands that install NVIDIA's libraries for the whole system. */
public final class SystemPackages {
  private static final String TOOLKITS = "https://developer.nvidia.com/cuda-toolkit-archive";
  private static final String CUDNNS = "https://developer.nvidia.com/cudnn-archive";

  private final Distro distro;

  public SystemPackages(Analysis analysis) {
    this.distro = new Distro(analysis.snapshot());
  }

  public Trial libraries(
      Trial trial, Version cuda, Specifier cudnn, Collection<Library> libraries) {
    Trial planned = trial;
    if (libraries.stream().anyMatch(library -> !library.key().equals(Library.CUDNN))) {
      planned = toolkit(planned, cuda);
    }
    return libraries.stream().anyMatch(library -> library.key().equals(Library.CUDNN))
        ? cudnn(planned, cuda, cudnn)
        : planned;
  }

  public Trial toolkit(Trial trial, Version cuda) {
    List<Command> commands = distro.toolkit(cuda);
    return trial.unchecked(
        Fix.Reach.TOOLKIT,
        Text.of(
            commands.isEmpty() ? "fix.toolkit" : "fix.toolkit.repository", cuda.first(2), TOOLKITS),
        commands);
  }

  public Trial cudnn(Trial trial, Version cuda, Specifier versions) {
    Version lowest = versions.lowest();
    List<Command> commands =
        lowest != null && lowest.major() >= 9 && versions.allows(Version.of(lowest.major(), 999))
            ? distro.fromNvidia(List.of("libcudnn" + lowest.major() + "-cuda-" + cuda.major()))
            : List.of();
    return trial.unchecked(
        Fix.Reach.TOOLKIT,
        Text.of("fix.cudnn", versions, cuda.major() < 11 ? cuda.first(2) : cuda.first(1), CUDNNS),
        commands);
  }
}
