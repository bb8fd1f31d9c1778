package dev.gpudoctor.probe.windows;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.WindowsFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The Path variable: as the registry has it, and what its mistyped entries stand for. */
public final class WindowsPath {
  private static final List<String> KEYS =
      List.of(
          "HKLM\\SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment",
          "HKCU\\Environment");
  private static final Pattern VARIABLE = Pattern.compile("%([^%;\\\\]+)%");

  /** Variables whose values are folders. No other may be copied into a snapshot this way. */
  private static final Pattern FOLDER = Pattern.compile("(?s)(?:[A-Za-z]:|\\\\\\\\).*");

  private final Host host;
  private final Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<String> saved = new ArrayList<>();

  public WindowsPath(Host host) {
    this.host = host;
    variables.putAll(host.variables());
    List<Map<String, String>> scopes =
        KEYS.stream().map(key -> host.registryValues(key).orElse(Map.of())).toList();
    scopes.forEach(variables::putAll);
    for (Map<String, String> scope : scopes) {
      saved.addAll(SearchPaths.entries(Os.WINDOWS, "PATH", expand(scope.getOrDefault("Path", ""))));
    }
    saved.removeIf(String::isBlank);
  }

  /** The entries that a new terminal would have. */
  public List<String> saved() {
    return saved;
  }

  /** The toolkit folders that CUDA_PATH and its kin name, here or in the registry. */
  public List<TargetPath> toolkitVariables() {
    List<TargetPath> roots = new ArrayList<>();
    for (Map<String, String> scope : List.of(host.variables(), variables)) {
      scope.forEach(
          (name, value) -> {
            if (name.regionMatches(true, 0, "CUDA", 0, 4)) {
              meant(value).stream()
                  .map(TargetPath::of)
                  .filter(TargetPath::isWindows)
                  .forEach(roots::add);
            }
          });
    }
    return roots;
  }

  public List<WindowsFacts.OddEntry> oddEntries() {
    return host.entriesOf("PATH").stream()
        .distinct()
        .map(entry -> new WindowsFacts.OddEntry(entry, meant(entry)))
        .filter(
            odd ->
                !odd.entry().isBlank()
                    && (!odd.meant().equals(List.of(odd.entry().stripTrailing()))
                        || VARIABLE.matcher(odd.entry()).find()))
        // A folder may really have such a name.
        .filter(odd -> !host.isFolder(host.workingDirectory().resolve(odd.entry())))
        .toList();
  }

  /** The folders that are on Path, were meant to be, or will be in a new terminal. */
  public List<TargetPath> folders() {
    return Stream.concat(host.entriesOf("PATH").stream(), saved.stream())
        .flatMap(entry -> meant(entry).stream())
        .map(TargetPath::of)
        .filter(TargetPath::isWindows)
        .distinct()
        .toList();
  }

  private List<String> meant(String entry) {
    return Stream.of(expand(entry).replaceAll("[\"\u201c\u201d]", "").split("[;\uff1b]"))
        .map(String::strip)
        .filter(piece -> !piece.isEmpty())
        .toList();
  }

  /** Twice, because a saved variable may itself hold one. */
  private String expand(String text) {
    return expandOnce(expandOnce(text));
  }

  private String expandOnce(String text) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              String value = variables.getOrDefault(match.group(1), "");
              boolean usable =
                  (FOLDER.matcher(value).matches() || value.startsWith("%"))
                      && !match.group(1).equalsIgnoreCase("Path");
              return Matcher.quoteReplacement(usable ? value : match.group());
            });
  }
}
