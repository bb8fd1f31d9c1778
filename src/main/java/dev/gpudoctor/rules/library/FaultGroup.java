package dev.gpudoctor.rules.library;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.analysis.program.Program;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.SearchEdits;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The faults, of one framework or several, that have one cause and so make one finding. */
record FaultGroup(List<LibraryFault> faults) {
  /**
   * Groups the chosen faults by their cause. What a framework merely lacks for some work stays
   * apart from what stops it.
   */
  static List<FaultGroup> of(
      Analysis analysis, Predicate<LibraryFault> chosen, Function<LibraryFault, Object> cause) {
    Map<Object, List<LibraryFault>> groups = new LinkedHashMap<>();
    for (Program program : analysis.gpuPrograms()) {
      for (LibraryFault fault : program.libraryFaults()) {
        if (chosen.test(fault)) {
          groups
              .computeIfAbsent(
                  List.of(String.valueOf(program.home()), cause.apply(fault)),
                  unused -> new ArrayList<>())
              .add(fault);
        }
      }
    }
    groups
        .values()
        .forEach(
            faults ->
                faults.sort(
                    Comparator.comparing(LibraryFault::severity, Comparator.reverseOrder())));
    return groups.values().stream().map(FaultGroup::new).toList();
  }

  /** The gravest. */
  LibraryFault first() {
    return faults.get(0);
  }

  private List<LibraryFault> gravest() {
    return faults.stream().filter(fault -> fault.severity() == first().severity()).toList();
  }

  List<Program> programs() {
    return gravest().stream().map(LibraryFault::program).distinct().toList();
  }

  List<String> names() {
    return faults.stream().map(fault -> fault.binding().name()).distinct().toList();
  }

  /** The first name, and how many more there are. */
  Text subject() {
    List<String> names = names();
    return names.size() == 1
        ? Text.literal(names.get(0))
        : names.size() == 2
            ? Text.of("common.and", names.get(0), names.get(1))
            : Text.of("library.and-more", names.get(0), names.size() - 1);
  }

  Text consequence() {
    return Wording.consequence(
        programs(),
        gravest().stream().map(LibraryFault::need).max(Comparator.naturalOrder()).orElseThrow());
  }

  /** A finding with the rows that all library faults share. */
  Finding.Builder finding(FindingId id, Text title) {
    LibraryFault fault = first();
    Copy culprit = fault.culprit();
    Copy importer = fault.binding().importerFailedBy(culprit);
    return Finding.of(id, fault.severity(), new Subject(Subject.Kind.LIBRARY, names()), title)
        .evidence("needed-by", importer != null ? importer.path() : fault.program().place())
        .evidence(
            culprit != null && culprit.isPassedOver() ? "found" : "loads",
            culprit == null ? null : Wording.copy(culprit, fault.program().versionOf(culprit)))
        .affects(Wording.keys(programs()));
  }

  /** Adds the ways to put a good copy in the culprit's place, the least invasive first. */
  Finding.Builder withReplacements(Analysis analysis, Finding.Builder finding) {
    LibraryFault fault = first();
    Copy culprit = fault.culprit();
    finding.remedy(SearchEdits.drop(culprit)).remedy(DllRemedies.removeStray(analysis, this));
    // A broken file of the environment's own is mended, not routed around.
    boolean own = culprit != null && fault.program().isInEnvironment(culprit);
    if (own) {
      finding.remedy(provide());
    }
    Stream.concat(Stream.ofNullable(fault.hidden()), fault.elsewhere().stream())
        .limit(3)
        .forEach(copy -> finding.remedy(SearchEdits.prefer(analysis, copy)));
    return own ? finding : finding.remedy(provide());
  }

  List<Action> provide() {
    Program program = first().program();
    Set<Action> actions = new LinkedHashSet<>();
    List<String> names = new ArrayList<>();
    for (LibraryFault fault : faults) {
      if (fault.program().equals(program)) {
        Action source = DllRemedies.source(program, fault.binding().name());
        if (source == null) {
          names.add(fault.binding().name());
        } else {
          actions.add(source);
        }
      }
    }
    List<Action> all = new ArrayList<>(actions);
    if (!names.isEmpty()) {
      all.add(new Action.ProvideLibraries(program.key(), names));
    }
    return all;
  }
}
