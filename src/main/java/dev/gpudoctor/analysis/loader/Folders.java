package dev.gpudoctor.analysis.loader;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.model.Binary;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.LibraryFacts;
import dev.gpudoctor.model.TargetPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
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
  private final Map<TargetPath, Fact<TargetPath>> resolved = new HashMap<>();

  private final Map<TargetPath, Map<String, String>> withoutCase = new HashMap<>();

  public Folders(LibraryFacts facts) {
    this.facts = facts;
    this.absent = new HashSet<>(facts.absentFolders());
  }

  /**
   * The real folder; unavailable where it was not listed. One that the user may not enter is
   * absent.
   */
  public Fact<TargetPath> real(TargetPath folder) {
    return resolved.computeIfAbsent(folder, this::resolve);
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
    return absent.contains(folder) || Fact.DENIED.equals(reason)
        ? Fact.absent()
        : Fact.unavailable(folder + ": " + Objects.requireNonNullElse(reason, "not listed"));
  }

  public Set<String> names(TargetPath folder) {
    TargetPath real = real(folder).value();
    return real == null ? Set.of() : entries(real).keySet();
  }

  private Map<String, String> entries(TargetPath real) {
    Map<String, String> recorded = requireNonNull(facts.folders().get(real));
    return !real.isWindows()
        ? recorded
        : withoutCase.computeIfAbsent(
            real,
            unused -> {
              Map<String, String> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
              entries.putAll(recorded);
              return entries;
            });
  }

  public Fact<Copy> find(TargetPath folder, String name, Source source) {
    Fact<TargetPath> located = real(folder);
    TargetPath real = located.value();
    String target = real == null ? null : entries(real).get(name);
    if (real == null || target == null) {
      return new Fact<>(null, located.unavailable());
    }
    TargetPath file = real.resolve(target.isEmpty() ? name : target);
    Binary binary = facts.binaries().get(file);
    if (binary == null || binary.defect() == Binary.Defect.UNREAD) {
      return Fact.unavailable(file + ": could not be read");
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
