package dev.gpudoctor.snapshot;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A library or program file.
 *
 * @param defect null where the file is sound
 * @param soname the name that the file gives itself
 * @param version the library's own, where its content tells
 * @param cuda the CUDA release that a cuDNN file was built for
 * @param opensParts whether it is a cuDNN front library that names sub-libraries
 * @param unmet for each candidate for one of its dependencies, by real path, the version nodes, or
 *     of a DLL the names, that this file needs and the candidate lacks
 * @param delayed the DLLs that it seeks at their first call
 * @param linking null where it was not observed, as in reports of 0.1.0
 */
public record Binary(
    @Nullable Defect defect,
    @Nullable String soname,
    List<String> needed,
    @Nullable String rpath,
    @Nullable String runpath,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean noDefaultFolders,
    @Nullable Version version,
    @Nullable Version cuda,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean stub,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean opensParts,
    @Nullable GpuCode code,
    Map<TargetPath, List<String>> unmet,
    List<String> delayed,
    @Nullable Linking linking) {
  /**
   * What decides whether its symbols resolve.
   *
   * @param open its imports that not every choice of its libraries would serve
   * @param promised whether it is yet to be installed, and so is taken to have what others need
   */
  public record Linking(
      List<OpenImport> open,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean executableStack,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean promised) {}

  /**
   * Imports that the same files would serve.
   *
   * @param names the first few
   * @param library the one that is to have them, where that is known
   * @param providers by real path; there may be none
   * @param lazy whether the loader may wait for their first call
   * @param environment among several, the interpreter for which the providers were sought
   */
  public record OpenImport(
      List<String> names,
      @Nullable String library,
      List<TargetPath> providers,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean lazy,
      @Nullable TargetPath environment) {}

  /** Why a file cannot be loaded. */
  public enum Defect {
    /** A link to nothing, or a loop. The loader passes over it. */
    DANGLING,
    /** For another processor or word size. The loader passes over it. */
    FOREIGN,
    /** This user may not read it. The loader passes over it. */
    DENIED,
    EMPTY,
    /** Text, a folder, a program: anything that is no shared library. */
    INVALID,
    /** Cut short. Mapping it kills the process. */
    TRUNCATED,
    /** We could not read it, so nothing is known. */
    UNREAD;

    public boolean isPassedOver() {
      return this == DANGLING || this == FOREIGN || this == DENIED;
    }
  }

  public static Binary defective(Defect defect) {
    return new Binary(
        defect, null, List.of(), null, null, false, null, null, false, false, null, Map.of(),
        List.of(), null);
  }

  /** A sound library that is not on disk yet. */
  public static Binary expected(String soname, @Nullable Version version, @Nullable Version cuda) {
    return new Binary(
        null,
        soname,
        List.of(),
        null,
        "$ORIGIN",
        false,
        version,
        cuda,
        false,
        false,
        null,
        Map.of(),
        List.of(),
        new Linking(List.of(), false, true));
  }

  public Binary compared(Map<TargetPath, List<String>> lacking, List<OpenImport> open) {
    return new Binary(
        defect,
        soname,
        needed,
        rpath,
        runpath,
        noDefaultFolders,
        version,
        cuda,
        stub,
        opensParts,
        code,
        lacking,
        delayed,
        linking == null ? null : new Linking(open, linking.executableStack(), false));
  }
}
