package dev.gpudoctor.rules.toolkit;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.HostCompiler;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Toolkit;
import dev.gpudoctor.model.Version;
import dev.gpudoctor.rules.Rule;
import java.util.List;

/** The active toolkit's nvcc refuses the host compiler. */
final class CompilerUnsupported implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    Toolkit toolkit = analysis.snapshot().activeToolkit();
    Version release = toolkit == null ? null : toolkit.release();
    List<HostCompiler> compilers = analysis.snapshot().compilers();
    Rows.Compilers row =
        analysis.matrix().compilers().stream()
            .filter(each -> each.cuda().equals(release))
            .findFirst()
            .orElse(null);
    if (row == null || compilers.isEmpty()) {
      return List.of();
    }
    HostCompiler compiler = compilers.get(0);
    Version most =
        switch (compiler.family()) {
          case GCC -> row.gccMax();
          case CLANG -> row.clangMax();
          case MSVC -> row.mscMax() == null ? null : Version.of(row.mscMax());
        };
    if (most == null || !most.isSurelyBelow(compiler.version())) {
      return List.of();
    }
    // With no framework in question, compiling is what the toolkit is there for.
    Severity severity =
        analysis.snapshot().isDescribed() && analysis.stacks().isEmpty()
            ? Severity.ERROR
            : Severity.WARNING;
    return List.of(
        Finding.of(
                "compiler-unsupported",
                severity,
                "nvcc",
                Text.of("toolkit.compiler", release, compiler.family(), compiler.version(), most))
            .build());
  }
}
