package dev.gpudoctor.analysis.loader;

import dev.gpudoctor.matrix.LoadStep;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of one library name in a process. Only the process that makes it changes it. */
public final class Binding {
  private final String name;
  private final List<Copy> importers = new ArrayList<>();
  private final List<Copy> others = new ArrayList<>();
  private @Nullable Copy winner;
  private @Nullable String unknown;
  private LoadStep.Need need;

  Binding(String name, LoadStep.Need need) {
    this.name = name;
    this.need = need;
  }

  public String name() {
    return name;
  }

  /** What fails without it. */
  public LoadStep.Need need() {
    return need;
  }

  /** The file at which the search ends, sound or not; null where none was found. */
  public @Nullable Copy winner() {
    return winner;
  }

  /** Why the winner could not be worked out. */
  public @Nullable String unknown() {
    return unknown;
  }

  /** The files that link or open it. */
  public List<Copy> importers() {
    return importers;
  }

  /** The other copies on the search path: passed over, or behind the winner. */
  public List<Copy> others() {
    return others;
  }

  /** What the importers need and this copy lacks. */
  public List<String> unmetBy(Copy copy) {
    List<String> unmet = new ArrayList<>();
    for (Copy importer : importers) {
      unmet.addAll(importer.binary().unmet().getOrDefault(copy.real(), List.of()));
    }
    return unmet;
  }

  /** The importer that this copy lets down, else the first. */
  public @Nullable Copy importerFailedBy(@Nullable Copy copy) {
    for (Copy importer : importers) {
      if (copy != null && importer.binary().unmet().containsKey(copy.real())) {
        return importer;
      }
    }
    return importers.isEmpty() ? null : importers.get(0);
  }

  void neededFor(LoadStep.Need also, @Nullable Copy importer) {
    need = also.compareTo(need) < 0 ? also : need;
    if (importer != null
        && importers.stream().noneMatch(known -> known.real().equals(importer.real()))) {
      importers.add(importer);
    }
  }

  /** Takes a search's hits. A name that is already bound only learns which copies it hides. */
  void consider(List<SearchOrder.Hit> hits) {
    for (SearchOrder.Hit hit : hits) {
      Copy copy = hit.copy().value();
      boolean searching = winner == null && unknown == null && hit.reachable();
      if (copy == null) {
        unknown = searching ? hit.copy().unavailable() : unknown;
      } else if (searching && !copy.isPassedOver()) {
        winner = copy;
      } else if ((winner == null || !winner.real().equals(copy.real()))
          && others.stream().noneMatch(other -> other.real().equals(copy.real()))) {
        others.add(copy);
      }
    }
  }
}
