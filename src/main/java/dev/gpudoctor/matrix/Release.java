package dev.gpudoctor.matrix;

import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.version.Specifier;
import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One published build of a framework. The version is a release or a whole series ("2.14").
 *
 * @param pypi whether PyPI serves this build for a bare pin
 * @param pythonOnTrial one that its makers call experimental
 * @param cudnn the cuDNN it was compiled with
 * @param extra the pip extra that brings NVIDIA's libraries
 * @param extraFailsOn the Pythons on which that extra does not resolve
 * @param pins how it asks for NVIDIA's wheels; null where it uses none
 * @param alsoGpu other distributions that are this build too, in some of the series' versions
 * @param avoid why a plan should not choose it
 * @param defective whether that is a defect which may stop it
 */
public record Release(
    Version version,
    @Nullable String flavour,
    Os os,
    List<String> distributions,
    boolean gpu,
    boolean pypi,
    List<Version> python,
    @Nullable Version pythonFrom,
    @Nullable Version pythonOnTrial,
    @Nullable Version cuda,
    @Nullable Version cudaMin,
    @Nullable Version cudnn,
    @Nullable String cudnnRule,
    List<String> sass,
    List<String> ptx,
    @Nullable Supply libraries,
    @Nullable String extra,
    List<Version> extraFailsOn,
    @Nullable Pins pins,
    Map<String, Specifier> alsoGpu,
    Map<String, Specifier> companions,
    @Nullable String compiler,
    @Nullable String avoid,
    boolean defective,
    @Nullable String note,
    Basis basis)
    implements Rows.Row {

  /** Where its NVIDIA libraries come from. */
  public enum Supply {
    BUNDLED,
    EXTRA,
    SYSTEM
  }

  /** How a build asks for NVIDIA's wheels. */
  public enum Pins {
    EXACT,
    MINIMUM
  }

  /** Whether this distribution, in this version, is the GPU build. */
  public boolean isPublishedAs(String distribution, Version exact) {
    Specifier versions = alsoGpu.get(distribution);
    return distributions.contains(distribution) || (versions != null && versions.allows(exact));
  }

  /** True also where the row does not say. */
  public boolean runsOn(Version interpreter) {
    return (python.isEmpty() || python.contains(interpreter.first(2)))
        && (pythonFrom == null || interpreter.isAtLeast(pythonFrom));
  }

  public boolean needsSameCudnnMinor() {
    return "same-minor".equals(cudnnRule);
  }
}
