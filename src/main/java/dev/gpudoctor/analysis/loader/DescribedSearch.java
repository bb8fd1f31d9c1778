package dev.gpudoctor.analysis.loader;

import dev.gpudoctor.describe.DescribedMachine;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The search on a machine that is only described: its libraries are taken to be on the path, and
 * what is left out is unknown.
 */
public record DescribedSearch(Snapshot snapshot, Folders folders) implements SearchOrder {

  @Override
  public List<Hit> search(String name, List<Copy> requesters) {
    TargetPath folder = name.contains("cudnn") ? DescribedMachine.CUDNN : DescribedMachine.CUDA;
    Fact<Copy> copy =
        folders.real(folder).isPresent()
            ? folders.find(folder, name, Source.of(Source.Via.PATH))
            : Fact.unavailable(
                Reason.NOT_GIVEN.stored(
                    folder.equals(DescribedMachine.CUDA) ? "--cuda" : "--cudnn"));
    return copy.isAbsent() ? List.of() : List.of(new Hit(copy, true));
  }

  @Override
  public Map<String, Source> preloads() {
    return Map.of();
  }

  @Override
  public @Nullable TargetPath asPath(String name, @Nullable Copy requester) {
    return null;
  }
}
