package dev.gpudoctor.rules.toolkit;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.matrix.Habits;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a build would use does not fit together: two toolkits, or a toolkit and a framework. */
final class ToolkitsDisagree implements Rule.OfRealMachine {
  private static final FindingId ID = FindingId.TOOLKIT_MISMATCH;

  @Override
  public List<Finding> check(Analysis analysis) {
    Snapshot snapshot = analysis.snapshot();
    if (snapshot.os() == Os.WINDOWS) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    Toolkit onPath = selectedBy(snapshot, "PATH");
    Toolkit home = selectedBy(snapshot, "CUDA_HOME");
    Version first = onPath == null ? null : onPath.release();
    if (onPath != null
        && home != null
        && first != null
        && home.release() != null
        && !first.equals(home.release())) {
      findings.add(
          Finding.warning(
                  ID, Subject.variable("CUDA_HOME"), Text.of("toolkit.two", first, home.release()))
              .evidence("toolkit.label.path", onPath.root())
              .evidence("toolkit.label.home", home.root())
              .remedy(ToolkitChoice.switchTo(analysis, home.release()::equals, first))
              .build());
    }
    for (Stack stack : analysis.gpuStacks()) {
      // Extension builders look at CUDA_HOME before PATH.
      Optional.ofNullable(
              forExtensions(analysis, stack, home != null ? home : snapshot.activeToolkit()))
          .ifPresent(findings::add);
    }
    return findings;
  }

  private static @Nullable Finding forExtensions(
      Analysis analysis, Stack stack, @Nullable Toolkit toolkit) {
    Habits habits = stack.framework().habits();
    Version wanted = stack.build().cuda();
    if (habits == null || habits.extensionSigns().isEmpty() || wanted == null) {
      return null;
    }
    TargetPath sign =
        habits.extensionSigns().stream()
            .map(stack.installation().site()::resolve)
            .filter(analysis.snapshot().linuxOrUnknown()::has)
            .findFirst()
            .orElse(null);
    Version release = toolkit == null || toolkit.nvcc().isAbsent() ? null : toolkit.release();
    Finding.Builder finding;
    if (toolkit != null && release != null && release.major() != wanted.major()) {
      // It runs without a toolkit, so only a sign of builds makes this more than a note.
      finding =
          Finding.of(
                  ID,
                  sign == null ? Severity.NOTE : Severity.WARNING,
                  Subject.ofPackage(stack.name()),
                  Text.of("toolkit.extension", stack.label(), release, wanted.first(2)))
              .evidence("toolkit.label.toolkit", toolkit.root());
    } else if (sign != null
        && (toolkit == null
            || toolkit.nvcc().isAbsent()
            || (toolkit.contents() != null && !toolkit.contents().headers()))) {
      finding =
          Finding.of(
              FindingId.TOOLKIT_INCOMPLETE,
              Severity.NOTE,
              Subject.tool("nvcc"),
              Text.of("toolkit.extension.none", stack.label()));
    } else {
      return null;
    }
    return finding
        .evidence("toolkit.label.builder", sign)
        .evidence("in", stack.place())
        .remedy(ToolkitChoice.switchTo(analysis, other -> other.major() == wanted.major(), wanted))
        .build();
  }

  private static @Nullable Toolkit selectedBy(Snapshot snapshot, String selector) {
    return snapshot.toolkits().stream()
        .filter(toolkit -> toolkit.selectedBy().contains(selector))
        .findFirst()
        .orElse(null);
  }
}
