package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Python environment, as its files describe it.
 *
 * @param executable as users call it
 * @param interpreter the file behind that, whose RPATH every library inherits
 * @param sites the package folders, in the order of {@code sys.path}
 * @param distributions those that the matrix names, and NVIDIA's
 */
public record PythonEnvironment(
    Kind kind,
    TargetPath prefix,
    TargetPath executable,
    @Nullable TargetPath interpreter,
    @Nullable Version version,
    boolean hasPip,
    List<TargetPath> sites,
    List<Distribution> distributions,
    List<CondaPackage> condaPackages,
    List<Installation> frameworks) {

  public static final String HOME = "PYTHONHOME";

  /** What made it. */
  public enum Kind {
    SYSTEM,
    VENV,
    UV,
    CONDA,
    PYENV
  }

  /**
   * An entry of {@code conda-meta}. For a framework, with what it depends on of NVIDIA's.
   *
   * @param channel where it came from, as a name or an address
   */
  public record CondaPackage(
      String name, String version, String build, List<String> depends, @Nullable String channel) {
    /** Names exactly this build. */
    public String spec() {
      return name + "=" + version + "=" + build;
    }
  }

  /** The one that {@code import} finds first. */
  public @Nullable Distribution distribution(String name) {
    for (Distribution distribution : distributions) {
      if (distribution.name().equals(name)) {
        return distribution;
      }
    }
    return null;
  }

  public @Nullable CondaPackage condaPackage(List<String> names) {
    for (String name : names) {
      for (CondaPackage found : condaPackages) {
        if (found.name().equals(name)) {
          return found;
        }
      }
    }
    return null;
  }

  public PythonEnvironment with(List<Distribution> distributions, List<Installation> frameworks) {
    return new PythonEnvironment(
        kind,
        prefix,
        executable,
        interpreter,
        version,
        hasPip,
        sites,
        distributions,
        condaPackages,
        frameworks);
  }
}
