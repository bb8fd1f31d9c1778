package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Binary;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * The file is empty, cut short, no library, a dangling link, another major under this name, or a
 * link-time stub.
 */
final class LibraryDamaged implements Rule {
  private static final Set<LibraryFault.Kind> KINDS =
      Set.of(LibraryFault.Kind.DAMAGED, LibraryFault.Kind.OTHER_MAJOR, LibraryFault.Kind.STUB);

  @Override
  public List<Finding> check(Analysis analysis) {
    // An unpacking that broke off, or lost its links, damages several files of a folder in one way.
    Function<LibraryFault, Object> cause =
        fault -> List.of(requireNonNull(fault.culprit()).folder(), fault.kind());
    return FaultGroup.of(
            analysis, fault -> KINDS.contains(fault.kind()) && !fault.isShadowing(), cause)
        .stream()
        .map(group -> describe(analysis, group))
        .toList();
  }

  private static Finding describe(Analysis analysis, FaultGroup group) {
    LibraryFault fault = group.first();
    Copy culprit = requireNonNull(fault.culprit());
    Finding.Builder finding =
        fault.kind() == LibraryFault.Kind.STUB
            ? group.finding(
                FindingId.STUB_LIBRARY_LOADED,
                Text.of("library.stub", group.consequence(), fault.binding().name()))
            : group.finding(
                FindingId.LIBRARY_DAMAGED,
                Text.of(
                    "library.damaged",
                    group.consequence(),
                    fault.binding().name(),
                    LibraryWording.defect(culprit)));
    List<String> names = group.names();
    finding
        .evidence("also", names.size() > 1 ? names.subList(1, names.size()) : null)
        .evidence("shows-as", LibraryWording.symptom(fault));
    if (culprit.binary().defect() == Binary.Defect.DENIED) {
      finding.remedy(
          Action.Advice.of(
              Text.of("library.denied.fix"), Command.asRoot("chmod", "a+r", culprit.real())));
    }
    return group
        .withReplacements(analysis, finding.remedy(LibraryNotOnPath.links(analysis, group)))
        .build();
  }
}
