package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Toolkit;
import dev.gpudoctor.model.Version;
import dev.gpudoctor.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * CUDA_PATH and its kin are misspelled, lead to no toolkit, or disagree with their name or Path.
 */
final class ToolkitVariables implements Rule {
  private static final String CUDA_PATH = "CUDA_PATH";
  private static final Pattern NAME =
      Pattern.compile(
          "(?i)\\s*CUDA[\\s_-]*(PATH|HOME)(?:[\\s_-]*V?(\\d{1,3})[._ ](\\d{1,3}))?\\s*");

  @Override
  public List<Finding> check(Analysis analysis) {
    if (analysis.snapshot().isDescribed()) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    analysis
        .snapshot()
        .variables()
        .forEach(
            (name, value) -> {
              Matcher m = NAME.matcher(name);
              if (m.matches() && !value.isBlank()) {
                Version labelled =
                    m.group(2) == null ? null : Version.of(m.group(2) + "." + m.group(3));
                String proper =
                    "CUDA_"
                        + m.group(1).toUpperCase(Locale.ROOT)
                        + (labelled == null ? "" : "_V" + m.group(2) + "_" + m.group(3));
                Finding.Builder finding =
                    name.equalsIgnoreCase(proper)
                        ? misdirected(analysis, name, value, labelled)
                        : misspelled(analysis, name, value, proper);
                if (finding != null) {
                  findings.add(
                      finding
                          .evidence("value", value)
                          .evidence("windows.label.for-good", Text.of("windows.for-good"))
                          .build());
                }
              }
            });
    Stream.ofNullable(mismatch(analysis)).forEach(findings::add);
    return findings;
  }

  private static Finding.Builder misspelled(
      Analysis analysis, String name, String value, String proper) {
    String set = analysis.snapshot().variable(proper);
    boolean redundant = set != null && TargetPath.of(set).equals(TargetPath.of(value));
    Action unset = new Action.SetVariable(name, null);
    return Finding.of(
            "setting-invalid",
            redundant ? Severity.NOTE : Severity.WARNING,
            name,
            Text.of("windows.variable.misspelled", name, proper))
        .remedy(set == null ? List.of(new Action.SetVariable(proper, value), unset) : List.of())
        .remedy(unset);
  }

  private static Finding.@Nullable Builder misdirected(
      Analysis analysis, String name, String value, @Nullable Version labelled) {
    TargetPath folder = TargetPath.of(value);
    Toolkit toolkit = analysis.toolkitAt(folder);
    if (toolkit != null) {
      Version release = toolkit.release();
      return labelled == null || release == null || release.equals(labelled)
          ? null
          : repoint(
              analysis,
              name,
              labelled,
              null,
              Severity.WARNING,
              Text.of("windows.variable.mislabelled", name, release, labelled));
    }
    for (Toolkit meant : analysis.snapshot().toolkits()) {
      String root = meant.root().toString().toLowerCase(Locale.ROOT);
      // Its bin folder, a list, or its name in quotes. An environment's folder may be anything.
      if (value.toLowerCase(Locale.ROOT).contains(root)) {
        return repoint(
            analysis,
            name,
            labelled,
            meant,
            Severity.WARNING,
            Text.of("windows.variable.not-root", name));
      }
    }
    if (!analysis.folders().real(folder).isAbsent() || isInEnvironment(analysis, folder)) {
      return null;
    }
    // Uninstallers leave the numbered ones behind, and only projects for that release read them.
    return repoint(
        analysis,
        name,
        labelled,
        analysis.toolkitOnWindowsPath(),
        labelled == null ? Severity.WARNING : Severity.NOTE,
        Text.of("windows.variable.dangling", name));
  }

  private static boolean isInEnvironment(Analysis analysis, TargetPath folder) {
    String conda = analysis.snapshot().variable("CONDA_PREFIX");
    return conda != null && !conda.isEmpty() && folder.isWithin(TargetPath.of(conda));
  }

  /** Points it at the toolkit that its name promises, else at the likeliest, else unsets it. */
  private static Finding.Builder repoint(
      Analysis analysis,
      String name,
      @Nullable Version labelled,
      @Nullable Toolkit likeliest,
      Severity severity,
      Text title) {
    Toolkit right =
        Stream.concat(Stream.ofNullable(likeliest), analysis.snapshot().toolkits().stream())
            .filter(toolkit -> labelled == null || labelled.equals(toolkit.release()))
            .findFirst()
            .orElse(null);
    return Finding.of("setting-invalid", severity, name, title)
        .remedy(new Action.SetVariable(name, right == null ? null : right.root().toString()));
  }

  private static @Nullable Finding mismatch(Analysis analysis) {
    String value = analysis.snapshot().variable(CUDA_PATH);
    Toolkit named = value == null ? null : analysis.toolkitAt(TargetPath.of(value));
    Toolkit onPath = analysis.toolkitOnWindowsPath();
    if (named == null
        || onPath == null
        || named.release() == null
        || onPath.release() == null
        || Objects.equals(named.release(), onPath.release())) {
      return null;
    }
    return Finding.warning(
            "toolkit-mismatch",
            CUDA_PATH,
            Text.of("windows.two-toolkits", named.release(), onPath.release()))
        .evidence("windows.label.cuda-path", named.root())
        .evidence("windows.label.path", onPath.root().resolve("bin"))
        .evidence("windows.label.for-good", Text.of("windows.for-good"))
        .remedy(new Action.SetVariable(CUDA_PATH, onPath.root().toString()))
        .remedy(new Action.PrependPath("PATH", named.root().resolve("bin")))
        .build();
  }
}
