package dev.gpudoctor.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An installed CUDA toolkit, at its real path.
 *
 * @param version from its version file or headers
 * @param nvcc what its compiler says of itself
 * @param selectedBy what leads to it: {@code PATH}, a variable's name, or {@code /usr/local/cuda}
 */
public record Toolkit(
    TargetPath root, @Nullable Version version, Fact<Version> nvcc, List<String> selectedBy) {

  /** The major and minor, by the compiler's word where it gave one. */
  public @Nullable Version release() {
    Version known = nvcc.value() != null ? nvcc.value() : version;
    return known == null ? null : known.first(2);
  }
}
