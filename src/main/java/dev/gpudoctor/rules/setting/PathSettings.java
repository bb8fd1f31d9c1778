package dev.gpudoctor.rules.setting;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.SearchPaths;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Toolkit;
import dev.gpudoctor.rules.Rule;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code CUDA_HOME} or an entry of the library path leads nowhere. Linux and WSL only. */
final class PathSettings implements Rule {
  private static final String LIBRARY_PATH = "LD_LIBRARY_PATH";

  /** NVIDIA's images list these for hosts that mount the driver there. */
  private static final TargetPath DRIVER_MOUNT = TargetPath.of("/usr/local/nvidia");

  @Override
  public List<Finding> check(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    TargetPath start = snapshot.machine().workingDirectory();
    if (snapshot.os() == Os.WINDOWS || start == null) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    for (String variable : List.of("CUDA_HOME", "CUDA_PATH")) {
      String value = snapshot.variable(variable);
      if (value != null && !value.isEmpty()) {
        Optional.ofNullable(home(analysis, variable, start.resolve(value)))
            .ifPresent(findings::add);
      }
    }
    for (String entry :
        new LinkedHashSet<>(
            SearchPaths.entries(snapshot.os(), LIBRARY_PATH, snapshot.variable(LIBRARY_PATH)))) {
      TargetPath folder = SearchPaths.expand(entry, start, snapshot.machine());
      // By the usual spellings only: a user or a host may be called "nvidia" too.
      if (entry.matches(
              "(?is)(.*(cuda|cudnn)[-_]?\\d|(~|.*/(local|opt|lib|site-packages))/(cuda|cudnn|nvidia)).*")
          && !folder.isWithin(DRIVER_MOUNT)
          && snapshot.libraries().absentFolders().contains(folder)) {
        // A dangling entry is passed over, but one that no shell expanded was surely meant to work.
        boolean literal = entry.matches("(?s)~.*|.*[\"'\\r].*|\\s.*|.*\\s|.*\\.so[.0-9]*");
        findings.add(
            Finding.of(
                    ValueNotUnderstood.ID,
                    literal ? Severity.WARNING : Severity.NOTE,
                    entry,
                    Text.of(
                        literal ? "setting.entry.literal" : "setting.entry.dangling", LIBRARY_PATH))
                .evidence("value", entry)
                .remedy(new Action.RemovePath(LIBRARY_PATH, entry))
                .build());
      }
    }
    return findings;
  }

  private static @Nullable Finding home(Analysis analysis, String variable, TargetPath path) {
    Snapshot snapshot = analysis.snapshot();
    TargetPath real = analysis.folders().real(path).orElse(path);
    Toolkit around =
        snapshot.toolkits().stream()
            .filter(
                toolkit ->
                    !toolkit.selectedBy().contains(variable)
                        && real.parent().equals(toolkit.root())
                        && List.of("bin", "lib", "lib64", "include").contains(real.name())
                        && !toolkit.root().name().equals("usr"))
            .findFirst()
            .orElse(null);
    if (around == null && !snapshot.linuxOrUnknown().lacks(path)) {
      return null;
    }
    Toolkit better = around != null ? around : snapshot.activeToolkit();
    better =
        better == null && snapshot.toolkits().size() == 1 ? snapshot.toolkits().get(0) : better;
    return Finding.warning(
            ValueNotUnderstood.ID,
            variable,
            Text.of(around != null ? "setting.home.inside" : "setting.home.dangling", variable))
        .evidence("value", snapshot.variable(variable))
        .remedy(new Action.SetVariable(variable, better == null ? null : better.root().toString()))
        .build();
  }
}
