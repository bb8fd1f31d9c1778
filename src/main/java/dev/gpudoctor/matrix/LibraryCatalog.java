package dev.gpudoctor.matrix;

import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The names of NVIDIA's libraries, in both directions. */
public final class LibraryCatalog {
  private final Matrix matrix;

  LibraryCatalog(Matrix matrix) {
    this.matrix = matrix;
  }

  public List<Library> all() {
    return matrix.table("libraries", Library[].class);
  }

  public List<Rows.Names> names() {
    return matrix.table("library-names", Rows.Names[].class);
  }

  public Library byKey(String key) {
    for (Library library : all()) {
      if (library.key().equals(key)) {
        return library;
      }
    }
    throw new InputException(Text.of("input.matrix-library", key));
  }

  /** The library that a file of any version belongs to. cuDNN's parts belong to cuDNN. */
  public @Nullable Library ofFile(String fileName) {
    String stem = stem(fileName);
    String family = stem.startsWith("libcudnn_") ? "libcudnn" : stem;
    for (Library library : all()) {
      if (library.stem().equalsIgnoreCase(family) || fileName.equalsIgnoreCase(library.windows())) {
        return library;
      }
    }
    return null;
  }

  /** A name without its version: {@code libcublas} for libcublas.so.12 and cublas64_12.dll. */
  public static String stem(String fileName) {
    int cut = fileName.indexOf(".so");
    if (cut >= 0) {
      return fileName.substring(0, cut);
    }
    cut = fileName.contains("64_") ? fileName.indexOf("64_") : fileName.indexOf('_');
    boolean dll = fileName.regionMatches(true, fileName.length() - 4, ".dll", 0, 4);
    return dll && cut > 0 ? "lib" + fileName.substring(0, cut) : fileName;
  }

  /** The numbers in a name: 8.9.7 for libcudnn.so.8.9.7, 8 for cudnn64_8.dll. */
  public static @Nullable Version suffix(String fileName) {
    int cut = fileName.indexOf(".so.");
    if (cut >= 0) {
      return Version.parse(fileName.substring(cut + 4));
    }
    cut = fileName.indexOf("64_");
    return cut < 0 ? null : Version.parse(fileName.substring(cut + 3).split("[_.]", -1)[0]);
  }

  /**
   * The name that a build for this CUDA and cuDNN asks for; null where there is none or it is
   * unknown.
   */
  public @Nullable String fileName(
      String key, @Nullable Version cuda, @Nullable Version cudnn, Os os) {
    Library library = byKey(key);
    String fixed = os == Os.WINDOWS ? library.windows() : library.linux();
    if (fixed != null) {
      return fixed;
    }
    if (key.equals(Library.CUDNN)) {
      return cudnn == null ? null : numbered(library, cudnn.major(), os);
    }
    if (cuda == null) {
      return null;
    }
    Rows.Names row = null;
    for (Rows.Names candidate : names()) {
      // A bare major means its last release, and so does a minor newer than the table.
      if (candidate.cuda().major() == cuda.major()
          && (cuda.length() == 1 || cuda.isAtLeast(candidate.cuda()))) {
        row = candidate;
      }
    }
    if (row != null) {
      return row.on(os).get(key);
    }
    return library.followsMajor() ? numbered(library, cuda.major(), os) : null;
  }

  public static String numbered(Library library, Object suffix, Os os) {
    return os == Os.WINDOWS
        ? library.stem().substring("lib".length()) + "64_" + suffix + ".dll"
        : library.stem() + ".so." + suffix;
  }

  /** The CUDA releases that ship a file of this name, oldest first. */
  public List<Version> releasesWith(String fileName) {
    List<Version> releases = new ArrayList<>();
    for (Rows.Names row : names()) {
      if (row.linux().containsValue(fileName) || row.windows().containsValue(fileName)) {
        releases.add(row.cuda());
      }
    }
    return releases;
  }
}
