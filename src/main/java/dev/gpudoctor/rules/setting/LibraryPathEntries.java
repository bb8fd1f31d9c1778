package dev.gpudoctor.rules.setting;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/** An entry of the library path leads nowhere. Linux and WSL only. */
final class LibraryPathEntries implements Rule {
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
                    Subject.place(entry),
                    Text.of(
                        literal ? "setting.entry.literal" : "setting.entry.dangling", LIBRARY_PATH))
                .evidence("value", entry)
                .remedy(new Action.RemovePath(LIBRARY_PATH, entry))
                .build());
      }
    }
    return findings;
  }
}
