package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.WindowsSearch;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.analysis.program.Program;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Path fails to give the loader a folder of NVIDIA's that the user did put there: the entry is
 * mistyped, or was saved after this terminal opened. Entries for other software are not our matter.
 */
final class PathInvalid implements Rule {
  private static final String PATH = "PATH";

  @Override
  public List<Finding> check(Analysis analysis) {
    WindowsFacts facts = analysis.snapshot().windows();
    if (facts == null) {
      return List.of();
    }
    List<String> entries =
        SearchPaths.entries(Os.WINDOWS, PATH, analysis.snapshot().variable(PATH));
    Set<TargetPath> accounted = new HashSet<>(WindowsSearch.path(analysis.snapshot()).keySet());
    List<Finding> findings = new ArrayList<>();
    for (WindowsFacts.OddEntry odd : facts.oddEntries()) {
      List<TargetPath> lost = lost(analysis, odd.meant(), accounted);
      boolean undefined = odd.meant().stream().anyMatch(PathInvalid::namesUndefinedCudaVariable);
      if (entries.contains(odd.entry()) && (!lost.isEmpty() || undefined)) {
        findings.add(mistyped(analysis, odd, entries, lost));
        accounted.addAll(lost);
      }
    }
    List<TargetPath> unseen = lost(analysis, facts.savedPath(), accounted);
    if (!unseen.isEmpty()) {
      findings.add(stale(analysis, unseen));
    }
    return findings;
  }

  /** Those of the folders that hold NVIDIA's DLLs or nvcc, and are not searched. */
  private static List<TargetPath> lost(
      Analysis analysis, List<String> entries, Set<TargetPath> searched) {
    return entries.stream()
        .map(TargetPath::of)
        .distinct()
        .filter(folder -> !searched.contains(folder) && !isSystems(analysis, folder))
        .filter(
            folder ->
                analysis.folders().names(folder).stream()
                        .anyMatch(name -> analysis.matrix().libraries().ofFile(name) != null)
                    || !lackedIn(analysis, List.of(folder)).isEmpty()
                    || (folder.name().equalsIgnoreCase("bin")
                        && analysis.toolkitAt(folder.parent()) != null))
        .toList();
  }

  private static boolean isSystems(Analysis analysis, TargetPath folder) {
    return analysis.snapshot().libraries().systemFolders().contains(folder);
  }

  private static boolean namesUndefinedCudaVariable(String entry) {
    return entry.regionMatches(true, 0, "%CUD", 0, 4);
  }

  private static List<LibraryFault> lackedIn(Analysis analysis, List<TargetPath> folders) {
    List<TargetPath> real =
        folders.stream().map(folder -> analysis.folders().real(folder).orElse(folder)).toList();
    return analysis.gpuStacks().stream()
        .flatMap(stack -> stack.libraryFaults().stream())
        .filter(fault -> fault.severity() == Severity.ERROR)
        .filter(fault -> fault.kind() == LibraryFault.Kind.MISSING)
        .filter(fault -> !WindowsSearch.isPackaged(fault.program().environment()))
        .filter(fault -> fault.elsewhere().stream().anyMatch(copy -> real.contains(copy.folder())))
        .toList();
  }

  /** An error where a framework lacks a library that these folders have. */
  private static Finding.Builder finding(
      Analysis analysis, Subject subject, Text cause, List<TargetPath> lost, Severity otherwise) {
    List<LibraryFault> lacked = lackedIn(analysis, lost);
    List<Program> stacks = lacked.stream().map(LibraryFault::program).distinct().toList();
    if (lacked.isEmpty()) {
      return Finding.of(FindingId.SETTING_INVALID, otherwise, subject, cause);
    }
    Text title =
        Text.of("windows.because", Wording.consequence(stacks, lacked.get(0).need()), cause);
    return Finding.error(FindingId.SETTING_INVALID, subject, title).affects(Wording.keys(stacks));
  }

  private static Finding mistyped(
      Analysis analysis, WindowsFacts.OddEntry odd, List<String> entries, List<TargetPath> lost) {
    String entry = odd.entry();
    String kind =
        entry.contains("\uff1b")
            ? "full-width"
            : entry.matches(".*[\"\u201c\u201d].*")
                ? "quoted"
                : entry.contains("%") ? "variable" : "space";
    String repaired =
        entries.stream()
            .flatMap(
                each ->
                    each.equals(entry)
                        ? odd.meant().stream().filter(meant -> !namesUndefinedCudaVariable(meant))
                        : Stream.of(each))
            .collect(Collectors.joining(";"));
    return finding(
            analysis, Subject.place(entry), Text.of("windows.path." + kind), lost, Severity.WARNING)
        .evidence(
            "value",
            Text.of(
                "common.noted", entry, Text.of("windows.path.entry", entries.indexOf(entry) + 1)))
        .evidence("windows.label.unseen", lost.isEmpty() ? null : lost)
        .evidence("windows.label.for-good", Text.of("windows.for-good"))
        .remedy(new Action.SetVariable(PATH, repaired))
        .remedy(Action.Advice.of(Text.of("windows.path.retype", odd.meant())))
        .build();
  }

  private static Finding stale(Analysis analysis, List<TargetPath> unseen) {
    // A shell that was switched to another toolkit differs from the saved Path on purpose.
    boolean switched =
        analysis.toolkitOnWindowsPath() != null
            && unseen.stream()
                .allMatch(
                    folder ->
                        analysis.snapshot().toolkits().stream()
                            .anyMatch(toolkit -> folder.isWithin(toolkit.root())));
    List<Action> edits = new ArrayList<>();
    unseen.forEach(folder -> edits.add(0, new Action.PrependPath(PATH, folder)));
    return finding(
            analysis,
            Subject.variable("Path"),
            Text.of("windows.path.stale"),
            unseen,
            switched ? Severity.NOTE : Severity.WARNING)
        .evidence("windows.label.unseen", unseen)
        .evidence("windows.label.for-good", Text.of("windows.path.reopen"))
        .remedy(edits)
        .remedy(Action.Advice.of(Text.of("windows.path.reopen")))
        .build();
  }
}
