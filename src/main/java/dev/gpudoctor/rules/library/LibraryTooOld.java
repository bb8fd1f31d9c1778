package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.SearchEdits;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.function.Predicate;

/**
 * The only copy in reach lacks symbols that its importer needs, or fails the framework's own
 * version check.
 */
final class LibraryTooOld implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    Predicate<LibraryFault> tooOld =
        fault ->
            !fault.isShadowing()
                && (fault.kind() == LibraryFault.Kind.LACKS_SYMBOLS
                    || fault.kind() == LibraryFault.Kind.BELOW_MINIMUM);
    return FaultGroup.of(analysis, tooOld, fault -> requireNonNull(fault.culprit()).folder())
        .stream()
        .map(group -> describe(analysis, group))
        .toList();
  }

  static Finding.Builder finding(FaultGroup group) {
    LibraryFault fault = group.first();
    return group
        .finding(
            FindingId.LIBRARY_TOO_OLD,
            Text.of(
                "library.too-old",
                group.consequence(),
                fault.binding().name(),
                LibraryWording.flaw(fault)))
        .evidence("shows-as", LibraryWording.symptom(fault));
  }

  private static Finding describe(Analysis analysis, FaultGroup group) {
    LibraryFault fault = group.first();
    Finding.Builder finding =
        finding(group)
            // It may be the importer that came from outside, and is too new.
            .remedy(SearchEdits.drop(fault.binding().importerFailedBy(fault.culprit())));
    return group.withReplacements(analysis, finding).build();
  }
}
