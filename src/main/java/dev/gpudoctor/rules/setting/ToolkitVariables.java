package dev.gpudoctor.rules.setting;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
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
final class ToolkitVariables implements Rule.OfRealMachine {
  private static final String CUDA_PATH = "CUDA_PATH";
  private static final Pattern NAME =
      Pattern.compile(
          "(?i)\\s*CUDA[\\s_-]*(PATH|HOME)(?:[\\s_-]*V?(\\d{1,3})[._ ](\\d{1,3}))?\\s*");

  @Override
  public List<Finding> check(Analysis analysis) {

    boolean windows = analysis.snapshot().os() == Os.WINDOWS;
    List<Finding> findings = new ArrayList<>();
    analysis
        .snapshot()
        .variables()
        .forEach(
            (name, value) -> {
              Matcher m = NAME.matcher(name);
              // Elsewhere there are no numbered ones, and case tells names apart.
              if (m.matches()
                  && !value.isBlank()
                  && (windows || name.matches("CUDA_(HOME|PATH)"))) {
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
                          .evidence(
                              "windows.label.for-good",
                              windows ? Text.of("windows.for-good") : null)
                          .build());
                }
              }
            });
    Stream.ofNullable(windows ? mismatch(analysis) : null).forEach(findings::add);
    return findings;
  }

  private static Finding.Builder misspelled(
      Analysis analysis, String name, String value, String proper) {
    String set = analysis.snapshot().variable(proper);
    boolean redundant = set != null && TargetPath.of(set).equals(TargetPath.of(value));
    Action unset = new Action.SetVariable(name, null);
    return Finding.of(
            FindingId.SETTING_INVALID,
            redundant ? Severity.NOTE : Severity.WARNING,
            Subject.variable(name),
            Text.of("windows.variable.misspelled", name, proper))
        .remedy(set == null ? List.of(new Action.SetVariable(proper, value), unset) : List.of())
        .remedy(unset);
  }

  private static Finding.@Nullable Builder misdirected(
      Analysis analysis, String name, String value, @Nullable Version labelled) {
    Snapshot snapshot = analysis.snapshot();
    boolean windows = snapshot.os() == Os.WINDOWS;
    TargetPath folder =
        windows
            ? TargetPath.of(value)
            : requireNonNull(snapshot.machine().workingDirectory()).resolve(value);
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
    for (Toolkit meant : snapshot.toolkits()) {
      if (windows
          ? mentions(value, meant)
          : isPartOf(analysis, folder, meant) && !meant.selectedBy().contains(name)) {
        return repoint(
            analysis,
            name,
            labelled,
            meant,
            Severity.WARNING,
            Text.of("setting.home.not-root", name));
      }
    }
    if (windows
        ? !analysis.folders().real(folder).isAbsent() || isInEnvironment(analysis, folder)
        : !snapshot.linuxOrUnknown().lacks(folder)) {
      return null;
    }
    // Uninstallers leave the numbered ones behind, and only projects for that release read them.
    return repoint(
        analysis,
        name,
        labelled,
        windows ? analysis.toolkitOnWindowsPath() : snapshot.activeToolkit(),
        labelled == null ? Severity.WARNING : Severity.NOTE,
        Text.of("setting.home.dangling", name));
  }

  /** Its bin folder, a list, or its name in quotes. */
  private static boolean mentions(String value, Toolkit toolkit) {
    return value
        .toLowerCase(Locale.ROOT)
        .contains(toolkit.root().toString().toLowerCase(Locale.ROOT));
  }

  private static boolean isPartOf(Analysis analysis, TargetPath folder, Toolkit toolkit) {
    TargetPath real = analysis.folders().real(folder).orElse(folder);
    return real.parent().equals(toolkit.root())
        && List.of("bin", "lib", "lib64", "include").contains(real.name())
        && !toolkit.root().name().equals("usr");
  }

  /** An environment's folder may be anything. */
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
    return Finding.of(FindingId.SETTING_INVALID, severity, Subject.variable(name), title)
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
            FindingId.TOOLKIT_MISMATCH,
            Subject.variable(CUDA_PATH),
            Text.of("windows.two-toolkits", named.release(), onPath.release()))
        .evidence("windows.label.cuda-path", named.root())
        .evidence("windows.label.path", onPath.root().resolve("bin"))
        .evidence("windows.label.for-good", Text.of("windows.for-good"))
        .remedy(new Action.SetVariable(CUDA_PATH, onPath.root().toString()))
        .remedy(new Action.PrependPath("PATH", named.root().resolve("bin")))
        .build();
  }
}
