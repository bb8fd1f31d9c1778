package dev.gpudoctor.fix;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.matrix.Library;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Fix;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.Specifier;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Version;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Commands that install NVIDIA's libraries for the whole system. */
public final class SystemPackages {
  private static final String TOOLKITS = "https://developer.nvidia.com/cuda-toolkit-archive";
  private static final String CUDNNS = "https://developer.nvidia.com/cudnn-archive";

  private final Machine machine;

  public SystemPackages(Analysis analysis) {
    this.machine = analysis.snapshot().machine();
  }

  /** The install command of the distribution's package manager; null where it is not known. */
  public @Nullable Command install(List<String> packages) {
    List<String> ids = machine.distribution();
    if (ids.contains("debian") || ids.contains("ubuntu")) {
      return Command.asRoot("apt-get", "install", packages);
    }
    if (ids.contains("rhel") || ids.contains("fedora")) {
      return Command.asRoot("dnf", "install", packages);
    }
    return ids.contains("suse") ? Command.asRoot("zypper", "install", packages) : null;
  }

  Trial libraries(Trial trial, Version cuda, Specifier cudnn, Collection<Library> libraries) {
    Trial planned = trial;
    if (libraries.stream().anyMatch(library -> !library.key().equals(Library.CUDNN))) {
      planned = toolkit(planned, cuda);
    }
    return libraries.stream().anyMatch(library -> library.key().equals(Library.CUDNN))
        ? cudnn(planned, cuda, cudnn)
        : planned;
  }

  /** The package "cuda-X-Y" would also replace a working driver. */
  public Trial toolkit(Trial trial, Version cuda) {
    Command command =
        install(List.of("cuda-toolkit-" + cuda.first(2).toString().replace('.', '-')));
    return trial.unchecked(
        Fix.Reach.TOOLKIT,
        Text.of(
            command == null ? "fix.toolkit" : "fix.toolkit.repository", cuda.first(2), TOOLKITS),
        Stream.ofNullable(command).toList());
  }

  public Trial cudnn(Trial trial, Version cuda, Specifier versions) {
    Version lowest = versions.lowest();
    Command command =
        lowest != null && lowest.major() >= 9 && versions.allows(Version.of(lowest.major(), 999))
            ? install(List.of("libcudnn" + lowest.major() + "-cuda-" + cuda.major()))
            : null;
    return trial.unchecked(
        Fix.Reach.TOOLKIT,
        Text.of("fix.cudnn", versions, cuda.major() < 11 ? cuda.first(2) : cuda.first(1), CUDNNS),
        Stream.ofNullable(command).toList());
  }
}
