package dev.gpudoctor.probe;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.CudnnHeader;
import dev.gpudoctor.snapshot.LibraryFacts;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The cuDNN headers that go with the folders that hold a cuDNN or a toolkit. */
final class CudnnHeaderProbe {
  private static final int HEAD_BYTES = 16 << 10;
  private static final Pattern DEFINES =
      Pattern.compile(
          "#define CUDNN_MAJOR\\s+(\\d{1,3})\\s+#define CUDNN_MINOR\\s+(\\d{1,3})\\s+#define CUDNN_PATCHLEVEL\\s+(\\d{1,3})");

  private CudnnHeaderProbe() {}

  static List<CudnnHeader> read(Host host, List<Toolkit> toolkits, LibraryFacts libraries) {
    Set<TargetPath> folders =
        new TreeSet<>(
            host.isWindows()
                ? List.of()
                : List.of(
                    TargetPath.of("/usr/include"),
                    TargetPath.of("/usr/include/" + host.architecture() + "-linux-gnu")));
    toolkits.forEach(toolkit -> folders.add(toolkit.root().resolve("include")));
    libraries
        .folders()
        .forEach(
            (folder, entries) -> {
              if (entries.keySet().stream().anyMatch(name -> name.contains("cudnn"))) {
                folders.add(SearchPaths.includeBeside(folder));
              }
            });
    Map<TargetPath, CudnnHeader> byFile = new LinkedHashMap<>();
    for (TargetPath folder : folders) {
      for (CudnnHeader header : allIn(host, folder)) {
        byFile.putIfAbsent(host.realPath(header.path()).orElse(header.path()), header);
      }
    }
    return List.copyOf(byFile.values());
  }

  /** The one that a compiler would go by: cudnn.h where it still states the version itself. */
  static @Nullable CudnnHeader in(Host host, TargetPath folder) {
    List<CudnnHeader> headers = allIn(host, folder);
    return headers.isEmpty() ? null : headers.get(headers.size() - 1);
  }

  private static List<CudnnHeader> allIn(Host host, TargetPath folder) {
    List<CudnnHeader> headers = new ArrayList<>();
    for (String name : List.of("cudnn_version.h", "cudnn.h")) {
      TargetPath file = folder.resolve(name);
      Matcher m = DEFINES.matcher(host.readText(file, HEAD_BYTES).orElse(""));
      if (m.find()) {
        headers.add(
            new CudnnHeader(file, Version.of(m.group(1) + "." + m.group(2) + "." + m.group(3))));
      }
    }
    return headers;
  }
}
