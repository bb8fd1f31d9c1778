package dev.gpudoctor.matrix;

import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code matlab.json}: the CUDA that a MATLAB release was built with, and its GPUs.
 *
 * @param maxCapability the newest that it has machine code for; a bare major means all of it
 * @param refusesNewer whether it refuses a newer GPU unless told to compile for it
 */
public record MatlabRelease(
    String release,
    Version cuda,
    Version minCapability,
    Version maxCapability,
    boolean refusesNewer,
    Basis basis)
    implements Rows.Row {
  public static List<MatlabRelease> all(Matrix matrix) {
    return matrix.table("matlab", MatlabRelease[].class);
  }

  public static @Nullable MatlabRelease named(Matrix matrix, @Nullable String release) {
    return all(matrix).stream().filter(row -> row.release.equals(release)).findFirst().orElse(null);
  }
}
