package dev.gpudoctor.rules.library;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.SearchEdits;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import java.util.List;

/** A file is whole, and this system's glibc will not load it: it is too new, or too old. */
final class LoaderRefuses implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    return FaultGroup.of(
            analysis,
            fault ->
                !fault.isShadowing()
                    && (fault.kind() == LibraryFault.Kind.OLD_GLIBC
                        || fault.kind() == LibraryFault.Kind.EXECUTABLE_STACK),
            LibraryFault::kind)
        .stream()
        .map(LoaderRefuses::describe)
        .toList();
  }

  private static Finding describe(FaultGroup group) {
    LibraryFault fault = group.first();
    Finding.Builder finding = LibraryTooOld.finding(group);
    if (fault.kind() == LibraryFault.Kind.OLD_GLIBC) {
      return finding
          .remedy(SearchEdits.drop(fault.binding().importerFailedBy(fault.culprit())))
          .remedy(Action.Advice.of(Text.of("library.glibc.fix")))
          .build();
    }
    List<TargetPath> files =
        group.faults().stream()
            .map(each -> requireNonNull(each.culprit()).real())
            .distinct()
            .toList();
    return finding
        .remedy(
            Action.Advice.of(
                Text.of("library.stack.fix"), Command.run("patchelf", "--clear-execstack", files)))
        .build();
  }
}
