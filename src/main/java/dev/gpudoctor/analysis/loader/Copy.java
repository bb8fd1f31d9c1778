package dev.gpudoctor.analysis.loader;

import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.snapshot.Binary;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.version.Version;
import org.jspecify.annotations.Nullable;

/**
 * One file that goes by a library's name.
 *
 * @param path as the loader would spell it
 * @param folder the real folder of that entry, which is its {@code $ORIGIN}
 * @param real the file behind any link
 */
public record Copy(
    TargetPath path, TargetPath folder, TargetPath real, Binary binary, Source source) {
  public boolean isSound() {
    return binary.defect() == null;
  }

  public boolean isPassedOver() {
    return binary.defect() != null && binary.defect().isPassedOver();
  }

  /** From its content, else from the name of the real file where that says more than the soname. */
  public @Nullable Version version() {
    if (binary.version() != null) {
      return binary.version();
    }
    Version named = LibraryCatalog.suffix(real.name());
    return named != null && named.length() > 1 && !real.name().equals(binary.soname())
        ? named
        : null;
  }
}
