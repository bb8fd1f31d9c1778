package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Installation;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.text.Text;
import java.util.List;

/** A 32-bit Python can load none of CUDA's DLLs, and pip finds no framework for it. */
final class Python32Bit implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    return analysis.snapshot().environments().stream()
        .filter(analysis::is32Bit)
        .map(Python32Bit::describe)
        .toList();
  }

  private static Finding describe(PythonEnvironment environment) {
    boolean empty = environment.frameworks().isEmpty();
    return Finding.of(
            FindingId.PYTHON_UNSUPPORTED,
            empty ? Severity.WARNING : Severity.ERROR,
            Subject.place(environment.prefix()),
            Text.of("windows.python-bits"))
        .evidence("found", environment.interpreter())
        .evidence(
            "shows-as",
            empty
                ? "No matching distribution found"
                : "DLL load failed: %1 is not a valid Win32 application")
        .remedy(Action.Advice.of(Text.of("windows.python-bits.fix")))
        .affects(environment.frameworks().stream().map(Installation::key).toList())
        .build();
  }
}
