package dev.gpudoctor.analysis.cudnn;

import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Specifier;
import dev.gpudoctor.version.Version;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one rule of which cuDNN a build accepts: its own major, and its own minor or a later one.
 *
 * @param built as precise as is known: a bare major permits every minor
 * @param sameMinor whether it refuses a later minor too
 */
public record CudnnRange(Version built, boolean sameMinor) {
  /** Null where the build uses no cuDNN, or nothing tells which. */
  public static @Nullable CudnnRange of(@Nullable Version built, @Nullable Release row) {
    return built == null ? null : new CudnnRange(built, row != null && row.needsSameCudnnMinor());
  }

  public boolean accepts(Version version) {
    if (version.major() != built.major() || version.length() < 2 || built.length() < 2) {
      return version.major() == built.major();
    }
    return sameMinor ? version.minor() == built.minor() : version.minor() >= built.minor();
  }

  /** For an installer, which is to stay below this release; with none, within the major. */
  public Specifier specifier(@Nullable Version below) {
    return Specifier.of(
        sameMinor
            ? "==" + built.first(2) + ".*"
            : ">="
                + built.first(2)
                + ",<"
                + Objects.requireNonNullElse(below, Version.of(built.major() + 1)));
  }

  public Text describe() {
    return sameMinor || built.length() == 1
        ? Text.literal(built.first(2) + ".x")
        : Text.of("library.cudnn-from", built.first(2), built.major());
  }
}
