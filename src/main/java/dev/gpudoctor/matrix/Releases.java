package dev.gpudoctor.matrix;

import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a framework's row in the matrix. */
public final class Releases {
  private Releases() {}

  /** The row of an installed build; null where its CUDA shows that it is not the published one. */
  public static @Nullable Release builtFor(
      Framework framework, Version version, @Nullable Version cuda, Os os) {
    List<Release> rows = framework.releasesOf(version, os);
    // CuPy has builds for "11" beside those for "11.0".
    for (Release row : rows) {
      if (cuda != null && String.valueOf(row.cuda()).equals(cuda.toString())) {
        return row;
      }
    }
    for (Release row : rows) {
      Version built = row.cuda();
      if (cuda == null
          ? rows.size() == 1
          : built != null && (cuda.isIn(built.first(2)) || built.isIn(cuda.first(2)))) {
        return row;
      }
    }
    return null;
  }

  /**
   * The row of this version and flavour, or else of the flavour's nearest version. With no flavour,
   * PyPI's build, and only for a version that the matrix has.
   */
  public static @Nullable Release nearest(
      Framework framework, Version version, @Nullable String flavour, Os os) {
    List<Release> own = framework.releasesOf(version, os);
    if (flavour == null) {
      return own.stream().filter(Release::pypi).findFirst().orElse(null);
    }
    Release nearest = null;
    for (Release row : framework.releases()) {
      if (row.os() == os.builds()
          && flavour.equals(row.flavour())
          && (nearest == null || version.isIn(row.version()) || version.isAtLeast(row.version()))) {
        nearest = row;
      }
    }
    return nearest;
  }
}
