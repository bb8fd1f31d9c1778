package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A C++ compiler that nvcc may call.
 *
 * @param version for MSVC, {@code _MSC_VER} as one number, such as 1940
 * @param path null for one that is only described
 */
public record HostCompiler(Family family, Version version, @Nullable TargetPath path) {
  /** Whose it is. */
  public enum Family {
    GCC,
    CLANG,
    MSVC
  }

  /** Options that nvcc adds to every command line. */
  public static final String FLAGS = "NVCC_PREPEND_FLAGS";

  private static final Version FIRST_WITH_FLAGS = Version.of(11, 5);
  private static final Version FIRST_WITH_CCBIN = Version.of(12, 6);

  /** Whether this release's nvcc takes options from variables. */
  public static boolean readsFlags(@Nullable Version cuda) {
    return cuda == null || cuda.isAtLeast(FIRST_WITH_FLAGS);
  }

  /** The options that the variables give this release's nvcc. */
  public static String flags(Map<String, String> variables, @Nullable Version cuda) {
    return readsFlags(cuda)
        ? variables.getOrDefault(FLAGS, "") + " " + variables.getOrDefault("NVCC_APPEND_FLAGS", "")
        : "";
  }

  /** The compiler that the variables tell this release's nvcc to call. */
  public static @Nullable String namedBy(Map<String, String> variables, @Nullable Version cuda) {
    String named =
        cuda == null || cuda.isAtLeast(FIRST_WITH_CCBIN) ? variables.get("NVCC_CCBIN") : null;
    Matcher option =
        Pattern.compile("(?:-ccbin|--compiler-bindir)[= ]+\"?([^\\s\"]+)")
            .matcher(flags(variables, cuda));
    while (option.find()) {
      named = option.group(1);
    }
    return named == null || named.isEmpty() ? null : named;
  }
}
