package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MATLAB and MatConvNet.
 *
 * @param installations the one that the user would start first
 */
public record MatlabFacts(List<Matlab> installations, @Nullable MatConvNet matconvnet) {
  public List<TargetPath> mexFiles() {
    return matconvnet == null || matconvnet.mex() == null
        ? List.of()
        : List.of(matconvnet.mex().path());
  }

  /**
   * An installation of MATLAB.
   *
   * @param release such as R2017a
   * @param parallelToolbox whether it has Parallel Computing Toolbox; null where that is not known
   * @param libraries NVIDIA's libraries in its own bin folder, where MEX files find them
   */
  public record Matlab(
      TargetPath root,
      @Nullable String release,
      @Nullable Boolean parallelToolbox,
      List<String> libraries) {}

  /**
   * A copy of MatConvNet's sources.
   *
   * @param mex its compiled convolution; null where none has been built
   * @param cudnns the complete copies of cuDNN in its local folder
   */
  public record MatConvNet(
      TargetPath root, @Nullable Version version, @Nullable Mex mex, List<Cudnn> cudnns) {
    public static final String NAME = "matconvnet";

    public String key() {
      return NAME + "@" + root;
    }
  }

  /**
   * A MEX file. It is read with the libraries; only reports of 0.1.0 have these two lists.
   *
   * @param needed NVIDIA's libraries that it links
   * @param beside those of them that lie in its folder or on its RPATH
   */
  public record Mex(TargetPath path, List<String> needed, List<String> beside) {}

  /** A folder that can be given as cudnnRoot. */
  public record Cudnn(TargetPath root, Version version) {}
}
