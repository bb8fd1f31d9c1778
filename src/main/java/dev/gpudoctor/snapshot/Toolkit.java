package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An installed CUDA toolkit, at its real path.
 *
 * @param version from its version file or headers
 * @param nvcc what its compiler says of itself
 * @param selectedBy what leads to it: {@code PATH}, a variable's name, or {@code /usr/local/cuda}
 */
public record Toolkit(
    TargetPath root,
    @Nullable Version version,
    Fact<Version> nvcc,
    List<String> selectedBy,
    @Nullable Contents contents) {
  /**
   * What is inside.
   *
   * @param newestCompilers the limits that its {@code host_config.h} enforces
   */
  public record Contents(
      List<TargetPath> programFolders,
      List<TargetPath> libraryFolders,
      boolean headers,
      Map<HostCompiler.Family, Version> newestCompilers,
      @Nullable Version oldestMsvc) {}

  public Toolkit(
      TargetPath root, @Nullable Version version, Fact<Version> nvcc, List<String> selectedBy) {
    this(root, version, nvcc, selectedBy, null);
  }

  public Toolkit with(Contents read) {
    return new Toolkit(root, version, nvcc, selectedBy, read);
  }

  /** The one whose nvcc a build would run. */
  public static @Nullable Toolkit active(List<Toolkit> toolkits) {
    for (String selector : List.of("PATH", "CUDA_HOME", "CUDA_PATH", "/usr/local/cuda")) {
      for (Toolkit toolkit : toolkits) {
        if (toolkit.selectedBy().contains(selector)) {
          return toolkit;
        }
      }
    }
    return null;
  }

  /** The major and minor, by the compiler's word where it gave one. */
  public @Nullable Version release() {
    Version known = nvcc.value() != null ? nvcc.value() : version;
    return known == null ? null : known.first(2);
  }
}
