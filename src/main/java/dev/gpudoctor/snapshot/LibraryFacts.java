package dev.gpudoctor.snapshot;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The part of the file system that a loader could touch. A folder that is in none of these maps was
 * not listed: it is unknown, not empty.
 *
 * @param folders by real path: the kept names, each with its link's real target, or "" for a plain
 *     file; a target in the same folder is a bare name
 * @param aliases the real path of each folder that is also spelled another way
 * @param binaries by real path
 * @param cache the kept entries of {@code ld.so.cache}, in its order
 * @param preloads the entries of {@code /etc/ld.so.preload}
 * @param systemFolders where the loader looks when nothing else has the name
 */
public record LibraryFacts(
    Map<TargetPath, Map<String, String>> folders,
    Map<TargetPath, TargetPath> aliases,
    List<TargetPath> absentFolders,
    Map<TargetPath, String> unreadableFolders,
    Map<TargetPath, Binary> binaries,
    Fact<List<TargetPath>> cache,
    List<String> preloads,
    List<TargetPath> systemFolders) {

  public static LibraryFacts unavailable(String reason) {
    return new LibraryFacts(
        Map.of(),
        Map.of(),
        List.of(),
        Map.of(),
        Map.of(),
        Fact.unavailable(reason),
        List.of(),
        List.of());
  }

  /**
   * A copy in which the folder holds this file in place of all that share the start of its name.
   */
  public LibraryFacts withFile(TargetPath folder, String name, Binary binary) {
    // Under a real name of its own, so that nothing known of the file it replaces sticks to it.
    LibraryFacts copy = withEntry(folder, name, name + ".new");
    String family = name.split("\\.so|64_", -1)[0];
    requireNonNull(copy.folders.get(aliases.getOrDefault(folder, folder)))
        .keySet()
        .removeIf(entry -> entry.startsWith(family + "_") || entry.startsWith(name + "."));
    copy.binaries.put(aliases.getOrDefault(folder, folder).resolve(name + ".new"), binary);
    return copy;
  }

  /** A copy in which the folder has this entry. */
  public LibraryFacts withEntry(TargetPath folder, String name, String target) {
    TargetPath real = aliases.getOrDefault(folder, folder);
    Map<TargetPath, Map<String, String>> changed = new LinkedHashMap<>(folders);
    Map<String, String> entries = new TreeMap<>(folders.getOrDefault(real, Map.of()));
    entries.put(name, target);
    changed.put(real, entries);
    return new LibraryFacts(
        changed,
        aliases,
        absentFolders,
        unreadableFolders,
        new HashMap<>(binaries),
        cache,
        preloads,
        systemFolders);
  }
}
