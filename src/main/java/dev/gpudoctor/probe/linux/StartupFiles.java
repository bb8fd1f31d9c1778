package dev.gpudoctor.probe.linux;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.probe.Glob;
import dev.gpudoctor.snapshot.LinuxFacts;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.TargetPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lines that gave the variables their present values. The files are read, never run, and
 * nothing of a line is kept but its number.
 */
final class StartupFiles {
  private static final int MAX_BYTES = 256 << 10;
  private static final int MAX_FILES = 200;
  private static final int MAX_LINE_CHARS = 4 << 10;
  private static final String WORD = "(?:\"[^\"]*+\"|'[^']*+'|[^\\s;\"']++)";
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?:^\\s*|[;&|]\\s*|\\b(?:export|then|else|-x)\\s+)(\\w++)\\+?=(" + WORD + "*+)");
  private static final Pattern FISH_OR_CSH =
      Pattern.compile("^\\s*(?:set(?:\\s+-\\S+)+|setenv)\\s+(\\w+)\\s+(.*)");
  private static final Pattern SOURCE =
      Pattern.compile("(?:^\\s*|[;&|]\\s*|\\bthen\\s+)(?:source|\\\\?\\.)\\s+(" + WORD + "++)");
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\{(\\w+)(?::?\\+([^}]*+)|:?-([^}]*+))?}|\\$(\\w+)");

  private final Host host;
  private final Set<String> wanted;
  private final Map<String, String> known;
  private final Set<TargetPath> seen = new HashSet<>();
  private final List<LinuxFacts.Origin> origins = new ArrayList<>();

  StartupFiles(Host host, Set<String> wanted) {
    this.host = host;
    this.wanted = wanted;
    this.known = new HashMap<>(host.variables());
  }

  /** In the order in which a shell meets them. */
  List<LinuxFacts.Origin> origins() {
    scanAll(
        TargetPath.of("/etc"),
        "environment profile profile.d/*.sh bash.bashrc bashrc zsh/zshenv zsh/zshrc fish/config.fish");
    scanAll(
        host.home(),
        ".config/environment.d/*.conf .profile .bash_profile .bash_login .bashrc .zshenv .zprofile .zshrc .cshrc .tcshrc"
            + " .config/fish/conf.d/*.fish .config/fish/config.fish");
    scanAll(host.pathIn("CONDA_PREFIX"), "etc/conda/activate.d/*.sh etc/conda/activate.d/*.fish");
    scanAll(host.pathIn("VIRTUAL_ENV"), "bin/activate");
    if (host.variables().containsKey("DIRENV_DIR")) {
      scanAll(host.workingDirectory(), ".envrc");
    }
    return origins;
  }

  private void scanAll(@Nullable TargetPath base, String patterns) {
    if (base != null) {
      for (String pattern : patterns.split(" ")) {
        Glob.expand(host, base, pattern).forEach(this::scan);
      }
    }
  }

  private void scan(TargetPath file) {
    if (seen.size() >= MAX_FILES || !seen.add(file)) {
      return;
    }
    List<String> lines =
        host.readText(file, MAX_BYTES).orElse("").replace("\uFEFF", "").lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      int number = i + 1;
      String line = lines.get(i);
      while (line.endsWith("\\") && i + 1 < lines.size() && line.length() < MAX_LINE_CHARS) {
        line = line.substring(0, line.length() - 1) + lines.get(++i).strip();
      }
      if (line.length() < MAX_LINE_CHARS && !line.stripLeading().startsWith("#")) {
        int comment = line.indexOf(" #");
        read(comment < 0 ? line : line.substring(0, comment), file, number);
      }
    }
  }

  private void read(String line, TargetPath file, int number) {
    if (line.indexOf('=') > 0) {
      Matcher assignment = ASSIGNMENT.matcher(line);
      while (assignment.find()) {
        note(assignment.group(1), assignment.group(2), file, number);
      }
    }
    Matcher other = FISH_OR_CSH.matcher(line);
    if (line.contains("set") && other.matches()) {
      String value = other.group(2).strip();
      note(
          other.group(1),
          isList(other.group(1)) ? value.replaceAll("\\s+(?=[\"']?[/$~])", ":") : value,
          file,
          number);
    }
    Matcher source = SOURCE.matcher(line);
    if ((line.contains(". ") || line.contains("source")) && source.find()) {
      TargetPath included = TargetPath.of(expand("", source.group(1)));
      // Completion scripts are long, and set nothing of ours.
      if (included.isAbsolute() && !included.toString().contains("completion")) {
        scan(included);
      }
    }
  }

  private void note(String variable, String written, TargetPath file, int number) {
    String present = wanted.contains(variable) ? host.variables().get(variable) : null;
    String value = expand(variable, written);
    if (!isList(variable) && !List.of("HOME", "CONDA_PREFIX").contains(variable)) {
      known.put(variable, value);
    }
    if (present == null) {
      return;
    }
    String literal = written.replaceAll("[\"']", "");
    List<String> given =
        isList(variable) ? List.of((value + ":" + literal).split("[:;]")) : List.of(value, literal);
    List<String> entries =
        (isList(variable) ? SearchPaths.entries(Os.LINUX, variable, present) : List.of(present))
            .stream()
                .filter(entry -> given.contains(entry) && !(entry.isEmpty() && isList(variable)))
                .distinct()
                .toList();
    if (!entries.isEmpty()) {
      origins.add(new LinuxFacts.Origin(variable, entries, file, number));
    }
  }

  private static boolean isList(String variable) {
    return List.of("PATH", "LD_LIBRARY_PATH", "LD_PRELOAD").contains(variable);
  }

  /** The variable's own earlier value is left out: those entries came from other lines. */
  private String expand(String variable, String written) {
    String text = written.replaceAll("[\"']", "");
    if (text.contains("~")) {
      text = text.replaceAll("(^|:)~(?=/)", "$1\\$HOME");
    }
    // Twice, for the reference inside ${A:+:${A}}.
    for (int round = 0; round < 2 && text.contains("$"); round++) {
      text =
          REFERENCE
              .matcher(text.replace("${" + variable + "}", ""))
              .replaceAll(
                  match -> {
                    String name = match.group(1) != null ? match.group(1) : match.group(4);
                    String value = name.equals(variable) ? "" : known.getOrDefault(name, "");
                    String result =
                        match.group(2) != null
                            ? match.group(2)
                            : value.isEmpty() && match.group(3) != null ? match.group(3) : value;
                    return Matcher.quoteReplacement(result.length() > MAX_LINE_CHARS ? "" : result);
                  });
      text = text.substring(0, Math.min(text.length(), MAX_LINE_CHARS));
    }
    return text;
  }
}
