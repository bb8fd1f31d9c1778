package dev.gpudoctor.analysis;

import dev.gpudoctor.matrix.Basis;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.snapshot.HostCompiler;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.version.Version;
import org.jspecify.annotations.Nullable;

/**
 * The compilers that a toolkit's nvcc accepts. Its own header outranks the matrix, and what neither
 * bounds is accepted.
 */
public final class HostCompilers {
  /** The bounds for one family. */
  public record Limits(@Nullable Version oldest, @Nullable Version newest, Basis.Grade grade) {
    public boolean refuses(Version version) {
      return (newest != null && newest.isSurelyBelow(version))
          || (oldest != null && version.isBelow(oldest));
    }
  }

  private final Toolkit.@Nullable Contents contents;
  private final Rows.@Nullable Compilers row;

  public HostCompilers(Matrix matrix, Toolkit toolkit) {
    Version release = toolkit.release();
    this.contents = toolkit.contents();
    // A bare major refuses only what its last release does.
    this.row =
        matrix.compilers().stream()
            .filter(each -> release != null && each.cuda().isIn(release))
            .reduce((first, last) -> last)
            .orElse(null);
  }

  public Limits limits(HostCompiler.Family family) {
    if (contents != null && contents.newestCompilers().containsKey(family)) {
      return new Limits(
          family == HostCompiler.Family.MSVC ? contents.oldestMsvc() : null,
          contents.newestCompilers().get(family),
          Basis.Grade.SOURCED);
    }
    if (row == null) {
      return new Limits(null, null, Basis.Grade.SOURCED);
    }
    return switch (family) {
      case GCC -> new Limits(null, row.gccMax(), row.basis().of("gccMax"));
      case CLANG -> new Limits(null, row.clangMax(), row.basis().of("clangMax"));
      case MSVC ->
          new Limits(
              row.mscMin() == null ? null : Version.of(row.mscMin()),
              row.mscMax() == null ? null : Version.of(row.mscMax()),
              row.basis().of("mscMax"));
    };
  }

  public boolean accepts(HostCompiler compiler) {
    return !limits(compiler.family()).refuses(compiler.version());
  }

  /** Such as "Visual Studio 2012-2017". */
  public @Nullable String visualStudios() {
    return row == null || row.visualStudio() == null ? null : "Visual Studio " + row.visualStudio();
  }

  public @Nullable String newestGcc() {
    Version newest = limits(HostCompiler.Family.GCC).newest();
    return newest == null ? null : "GCC <= " + newest;
  }
}
