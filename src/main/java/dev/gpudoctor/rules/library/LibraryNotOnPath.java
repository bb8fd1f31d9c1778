package dev.gpudoctor.rules.library;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.LibraryFault;
import dev.gpudoctor.analysis.Stack;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.WindowsSearch;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.SearchEdits;
import dev.gpudoctor.rules.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The library is installed, where the loader does not look. */
final class LibraryNotOnPath implements Rule {
  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    List<Outcome> outcomes = new ArrayList<>();
    for (FaultGroup group :
        FaultGroup.of(analysis, LibraryNotOnPath::applies, fault -> fault.stack().key())) {
      Stack stack = group.first().stack();
      String call = stack.framework().wheelsNeedCall();
      boolean upToTheProgram =
          call != null
              && group.faults().stream()
                  .allMatch(fault -> stack.isInWheel(fault.elsewhere().get(0)));
      Finding.Builder finding =
          upToTheProgram
              ? Finding.warning(
                      "library-not-on-path",
                      group.names().get(0),
                      Text.of("library.off-path.call", stack.label(), call))
                  .affects(stack.key())
              : group.finding(
                  "library-not-on-path",
                  Text.of("library.off-path", group.consequence(), group.subject()));
      outcomes.add(complete(analysis, group, finding));
      if (upToTheProgram) {
        outcomes.add(
            new Unchecked(
                Text.literal(stack.label()),
                Text.of("library.off-path.call.doubt", call),
                List.of(stack.key())));
      }
    }
    return outcomes;
  }

  static boolean applies(LibraryFault fault) {
    return fault.kind() == LibraryFault.Kind.MISSING && !fault.elsewhere().isEmpty();
  }

  private static Finding complete(Analysis analysis, FaultGroup group, Finding.Builder finding) {
    Map<TargetPath, Copy> byFolder = new LinkedHashMap<>();
    for (LibraryFault fault : group.faults()) {
      // One folder that has several of them is better than one for each.
      if (fault.elsewhere().stream().noneMatch(copy -> byFolder.containsKey(copy.folder()))) {
        Copy copy = fault.elsewhere().get(0);
        byFolder.put(copy.folder(), copy);
        finding.evidence("installed", Wording.copy(copy, fault.stack().versionOf(copy)));
      }
    }
    String variable = analysis.snapshot().os().libraryPathVariable();
    String value = analysis.snapshot().variable(variable);
    boolean windows = analysis.snapshot().os() == Os.WINDOWS;
    finding
        .evidence("shows-as", LibraryWording.symptom(group.first()))
        .evidence(
            "searched",
            windows
                ? searchedOnWindows(analysis, group, byFolder.keySet())
                : value == null || value.isEmpty()
                    ? Text.of("library.off-path.unset", variable)
                    : Text.literal(variable + "=" + value))
        .remedy(
            byFolder.values().stream().map(copy -> SearchEdits.prefer(analysis, copy)).toList());
    if (windows) {
      DllRemedies.withoutPath(analysis, group.first().stack(), byFolder.values())
          .forEach(finding::remedy);
    }
    return finding.remedy(group.provide()).build();
  }

  /** A Windows Path is too long to print; what matters is why it did not help. */
  private static Text searchedOnWindows(
      Analysis analysis, FaultGroup group, Set<TargetPath> folders) {
    if (WindowsSearch.isPackaged(group.first().stack().environment())) {
      return Text.of("library.off-path.store");
    }
    boolean onPath = WindowsSearch.path(analysis.snapshot()).keySet().containsAll(folders);
    return Text.of(onPath ? "library.off-path.ignored" : "library.off-path.windows");
  }

  /**
   * The links from each name to its own file, for installs that lost them. Empty unless every name
   * has such a file.
   */
  static List<Action> links(Analysis analysis, FaultGroup group) {
    List<Action> links = new ArrayList<>();
    for (String name : group.names()) {
      LibraryFault fault =
          group.faults().stream()
              .filter(each -> each.binding().name().equals(name))
              .findFirst()
              .orElseThrow();
      Copy culprit = fault.culprit();
      Copy file =
          analysis.folders().everywhere(entry -> entry.startsWith(name + ".")).stream()
              .filter(
                  copy ->
                      copy.isSound()
                          && (name.equals(copy.binary().soname())
                              || (name.endsWith(".so") && fault.stack().isInEnvironment(copy))))
              .filter(
                  copy ->
                      culprit == null
                          ? !analysis.folders().names(copy.folder()).contains(name)
                          : copy.folder().equals(culprit.folder()))
              .min(Comparator.comparing(copy -> !fault.stack().isInEnvironment(copy)))
              .orElse(null);
      if (file == null) {
        return List.of();
      }
      links.add(new Action.Link(file.folder().resolve(name), file.path().name()));
    }
    return links;
  }
}
