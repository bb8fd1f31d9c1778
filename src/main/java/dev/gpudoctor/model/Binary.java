package dev.gpudoctor.model;

import com.fasterxml.jackson.annotation.JsonInclude;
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
 * @param unmet for each candidate for one of its dependencies, by real path, the symbols and
 *     version nodes that this file needs and the candidate lacks
 * @param delayed the DLLs that it seeks at their first call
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
    List<String> delayed) {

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
        List.of());
  }

  /** A sound library that is not on disk yet. */
  public static Binary expected(String soname, @Nullable Version version, @Nullable Version cuda) {
    return new Binary(
        null, soname, List.of(), null, "$ORIGIN", false, version, cuda, false, false, null,
        Map.of(), List.of());
  }

  public Binary withUnmet(Map<TargetPath, List<String>> lacking) {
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
        delayed);
  }
}
