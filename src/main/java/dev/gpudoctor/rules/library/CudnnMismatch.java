package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The cuDNN in reach is one that the framework refuses, is built for another CUDA, or mixes parts
 * of two releases.
 */
final class CudnnMismatch implements Rule {
  private static final Set<LibraryFault.Kind> KINDS =
      Set.of(
          LibraryFault.Kind.CUDNN_VERSION,
          LibraryFault.Kind.CUDNN_CUDA,
          LibraryFault.Kind.CUDNN_MIXED);

  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    List<Outcome> outcomes = new ArrayList<>();
    for (FaultGroup group :
        FaultGroup.of(
            analysis,
            fault -> KINDS.contains(fault.kind()) && !fault.isShadowing(),
            fault -> List.of(fault.kind(), requireNonNull(fault.culprit()).real()))) {
      LibraryFault fault = group.first();
      Text doubt =
          fault.kind() == LibraryFault.Kind.CUDNN_VERSION
              ? Wording.grade(fault.program().build().cudnnGrade())
              : null;
      FindingId id =
          fault.kind() == LibraryFault.Kind.CUDNN_CUDA
              ? FindingId.CUDNN_CUDA_MISMATCH
              : FindingId.CUDNN_VERSION_MISMATCH;
      Text title =
          Text.of(
              fault.severity() == Severity.ERROR ? "library.cudnn" : "library.cudnn.maybe",
              Wording.who(group.programs()),
              LibraryWording.flaw(fault));
      Finding.Builder finding =
          group
              .finding(id, title)
              .evidence("shows-as", LibraryWording.symptom(fault))
              .evidence("basis", doubt);
      outcomes.add(group.withReplacements(analysis, finding).build());
      if (doubt != null && fault.severity() == Severity.WARNING) {
        outcomes.add(
            new Unchecked(
                Text.of("library.what.cudnn", fault.program().label()),
                doubt,
                Link.LIBRARIES,
                Wording.keys(group.programs())));
      }
    }
    return outcomes;
  }
}
