package dev.gpudoctor.rules.windows;

import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.model.HostCompiler;
import dev.gpudoctor.model.Version;
import org.jspecify.annotations.Nullable;

/** The compilers that one release's nvcc accepts. What the matrix does not bound is accepted. */
public final class HostCompilers {
  private final Rows.@Nullable Compilers row;

  public HostCompilers(Matrix matrix, Version cuda) {
    this.row =
        matrix.compilers().stream()
            .filter(each -> each.cuda().equals(cuda))
            .findFirst()
            .orElse(null);
  }

  public boolean accepts(HostCompiler compiler) {
    if (row == null) {
      return true;
    }
    int number = compiler.version().major();
    return switch (compiler.family()) {
      case MSVC ->
          (row.mscMin() == null || row.mscMin() <= number)
              && (row.mscMax() == null || number <= row.mscMax());
      case GCC -> row.gccMax() == null || !row.gccMax().isSurelyBelow(compiler.version());
      case CLANG -> row.clangMax() == null || !row.clangMax().isSurelyBelow(compiler.version());
    };
  }

  /** Such as "Visual Studio 2012-2017". */
  public @Nullable String visualStudios() {
    return row == null || row.visualStudio() == null ? null : "Visual Studio " + row.visualStudio();
  }

  public @Nullable String newestGcc() {
    return row == null || row.gccMax() == null ? null : "GCC <= " + row.gccMax();
  }
}
