package dev.gpudoctor.analysis.loader;

import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.snapshot.Binary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What became of one library name in a process. Only the process that makes it changes it. */
public final class Binding {
  /** Symbols that stayed unresolved, and for which this library is to blame. */
  private record Lack(Copy importer, Binary.OpenImport symbols, LoadStep.Need need) {}

  private final String name;
  private final List<Copy> importers = new ArrayList<>();
  private final List<Copy> others = new ArrayList<>();
  private final List<Lack> lacks = new ArrayList<>();
  private boolean stackRefused;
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
    for (Lack lack : lacks) {
      if (isAtFault(lack, copy)) {
        unmet.addAll(lack.symbols().names());
      }
    }
    return unmet;
  }

  /** Where the winner itself is the importer, another copy of it may ask for other symbols. */
  private boolean isAtFault(Lack lack, Copy copy) {
    boolean asks = winner != null && lack.importer().real().equals(winner.real());
    return asks
        ? copy.real().equals(lack.importer().real())
        : !lack.symbols().providers().contains(copy.real()) && !Scope.isPromised(copy);
  }

  /** Whether the winner asks for symbols that no file has, and does not merely lack some. */
  public boolean isUnresolvedItself() {
    return winner != null
        && !lacks.isEmpty()
        && lacks.get(0).importer().real().equals(winner.real());
  }

  /** What fails for the symbols, which may be less than would fail without the library. */
  public LoadStep.Need needOfSymbols() {
    return lacks.stream().map(Lack::need).min(Comparator.naturalOrder()).orElse(need);
  }

  /** Whether the loader refuses the winner the executable stack that it asks for. */
  public boolean isStackRefused() {
    return stackRefused;
  }

  void refuseStack() {
    stackRefused = true;
  }

  void lacks(Copy importer, Binary.OpenImport symbols, LoadStep.Need failing) {
    lacks.add(new Lack(importer, symbols, failing));
  }

  /** The importer that this copy lets down, else the first. */
  public @Nullable Copy importerFailedBy(@Nullable Copy copy) {
    if (!lacks.isEmpty() && !isUnresolvedItself()) {
      return lacks.get(0).importer();
    }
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
