package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.text.Text;
import java.util.List;

/**
 * The machine's search settings put a copy that cannot do the job before one that can. A second
 * copy alone is normal.
 */
final class LibraryShadowed implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    return FaultGroup.of(
            analysis, LibraryFault::isShadowing, fault -> requireNonNull(fault.culprit()).folder())
        .stream()
        .map(group -> describe(analysis, group))
        .toList();
  }

  private static Finding describe(Analysis analysis, FaultGroup group) {
    LibraryFault fault = group.first();
    Copy hidden = requireNonNull(fault.hidden());
    Finding.Builder finding =
        group
            .finding(
                FindingId.LIBRARY_SHADOWED,
                Text.of("library.shadowed", group.consequence(), fault.binding().name()))
            .evidence("hides", Wording.copy(hidden, fault.program().versionOf(hidden)))
            .evidence("why", Text.of("library.shadowed.why", LibraryWording.flaw(fault)))
            .evidence("shows-as", LibraryWording.symptom(fault));
    return group.withReplacements(analysis, finding).build();
  }
}
