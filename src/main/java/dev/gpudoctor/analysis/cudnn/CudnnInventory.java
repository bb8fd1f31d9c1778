package dev.gpudoctor.analysis.cudnn;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.snapshot.CudnnHeader;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.version.Version;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every cuDNN on the machine, whether or not anything loads it. */
public final class CudnnInventory {
  /**
   * One install.
   *
   * @param header the header beside it, which may state another version
   */
  public record Install(
      Copy library,
      @Nullable Version version,
      @Nullable Version cuda,
      @Nullable CudnnHeader header) {}

  private CudnnInventory() {}

  public static List<Install> of(Analysis analysis) {
    Map<TargetPath, Install> byFile = new LinkedHashMap<>();
    for (Copy front :
        analysis.folders().everywhere(name -> LibraryCatalog.stem(name).equals("libcudnn"))) {
      if (front.isSound() && front.path().name().equalsIgnoreCase(front.binary().soname())) {
        Copy speaker = speakerFor(analysis, front);
        Version version = speaker.version() != null ? speaker.version() : front.version();
        byFile.putIfAbsent(
            front.real(),
            new Install(front, version, speaker.binary().cuda(), headerBeside(analysis, front)));
      }
    }
    return List.copyOf(byFile.values());
  }

  /**
   * The part beside a cuDNN file that holds its version and its CUDA; where there is none, the file
   * itself.
   */
  public static Copy speakerFor(Analysis analysis, Copy file) {
    Version major = LibraryCatalog.suffix(file.path().name());
    for (Rows.CudnnPart part : analysis.matrix().cudnnParts()) {
      if (part.answersVersion() && major != null && part.major() == major.major()) {
        return analysis
            .folders()
            .find(file.folder(), part.fileName(analysis.snapshot().os()), file.source())
            .orElse(file);
      }
    }
    return file;
  }

  private static @Nullable CudnnHeader headerBeside(Analysis analysis, Copy library) {
    TargetPath include = SearchPaths.includeBeside(library.folder());
    return analysis.snapshot().cudnnHeaders().stream()
        .filter(header -> header.path().isWithin(include))
        .findFirst()
        .orElse(null);
  }
}
