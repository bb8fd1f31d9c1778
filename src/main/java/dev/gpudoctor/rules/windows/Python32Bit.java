package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Installation;
import dev.gpudoctor.model.PythonEnvironment;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Rule;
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
            "python-unsupported",
            empty ? Severity.WARNING : Severity.ERROR,
            environment.prefix(),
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
