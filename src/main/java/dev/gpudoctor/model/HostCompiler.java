package dev.gpudoctor.model;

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
}
