package dev.gpudoctor.analysis.loader;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.snapshot.Binary;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.LibraryFacts;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Looks names up in the recorded part of the file system. */
public final class Folders {
  private final LibraryFacts facts;
  private final Set<TargetPath> absent;
  private final Map<TargetPath, Listing> listings = new HashMap<>();

  /** A folder as it is spelled, worked out once: a search asks each for hundreds of names. */
  private final class Listing {
    final Fact<TargetPath> real;
    final Fact<Copy> miss;
    final Map<String, String> entries;

    Listing(TargetPath folder) {
      real = resolve(folder);
      miss = new Fact<>(null, real.unavailable());
      TargetPath found = real.value();
      entries =
          found != null && found.isWindows()
              ? new TreeMap<>(String.CASE_INSENSITIVE_ORDER)
              : new LinkedHashMap<>();
      if (found != null) {
        entries.putAll(requireNonNull(facts.folders().get(found)));
      }
    }
  }

  public Folders(LibraryFacts facts) {
    this.facts = facts;
    this.absent = new HashSet<>(facts.absentFolders());
  }

  /**
   * The real folder; unavailable where it was not listed. One that the user may not enter is
   * absent.
   */
  public Fact<TargetPath> real(TargetPath folder) {
    return listing(folder).real;
  }

  private Fact<TargetPath> resolve(TargetPath folder) {
    TargetPath real = facts.aliases().getOrDefault(folder, folder);
    if (facts.folders().containsKey(real)) {
      return Fact.of(real);
    }
    // A folder that a planned install creates is known by its plain path only.
    if (facts.folders().containsKey(folder.normalized())) {
      return Fact.of(folder.normalized());
    }
    String reason = facts.unreadableFolders().get(folder);
    return absent.contains(folder) || Reason.DENIED.stored().equals(reason)
        ? Fact.absent()
        : Fact.unavailable(
            folder + ": " + Objects.requireNonNullElse(reason, Reason.UNLISTED.stored()));
  }

  public Set<String> names(TargetPath folder) {
    return listing(folder).entries.keySet();
  }

  private Listing listing(TargetPath folder) {
    return listings.computeIfAbsent(folder, Listing::new);
  }

  public Fact<Copy> find(TargetPath folder, String name, Source source) {
    Listing listing = listing(folder);
    TargetPath real = listing.real.value();
    String target = listing.entries.get(name);
    if (real == null || target == null) {
      return listing.miss;
    }
    TargetPath file = real.resolve(target.isEmpty() ? name : target);
    Binary binary = facts.binaries().get(file);
    if (binary == null || binary.defect() == Binary.Defect.UNREAD) {
      return Fact.unavailable(
          file + ": " + facts.unreadableFolders().getOrDefault(real, Reason.UNREAD.stored()));
    }
    TargetPath spelled = folder.toString().contains("..") ? real : folder.normalized();
    return Fact.of(new Copy(spelled.resolve(name), real, file, binary, source));
  }

  public Fact<Copy> find(TargetPath file, Source source) {
    return find(file.parent(), file.name(), source);
  }

  /** Every entry whose name passes, in any listed folder. */
  public List<Copy> everywhere(Predicate<String> name) {
    List<Copy> copies = new ArrayList<>();
    facts
        .folders()
        .forEach(
            (folder, entries) -> {
              for (String entry : entries.keySet()) {
                Copy copy =
                    name.test(entry)
                        ? find(folder, entry, Source.of(Source.Via.ELSEWHERE)).value()
                        : null;
                if (copy != null) {
                  copies.add(copy);
                }
              }
            });
    return copies;
  }
}
