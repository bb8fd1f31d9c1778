package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.cudnn.CudnnInventory;
import dev.gpudoctor.analysis.loader.WindowsSearch;
import dev.gpudoctor.analysis.program.LibraryFault;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.CudnnHeader;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.snapshot.WindowsFacts;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * cuDNN was copied into a toolkit in part, from several releases, or from a build for another CUDA.
 * What that does to a framework is for the library rules; this is about what is compiled there.
 */
final class CudnnInToolkit implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    WindowsFacts facts = analysis.snapshot().windows();
    List<Finding> findings = new ArrayList<>();
    List<CudnnInventory.Install> all = analysis.cudnns();
    for (WindowsFacts.ToolkitFiles files :
        facts == null ? List.<WindowsFacts.ToolkitFiles>of() : facts.toolkits()) {
      Toolkit toolkit = analysis.toolkitAt(files.root());
      Version release = toolkit == null ? null : toolkit.release();
      if (release == null || isBlamedAlready(analysis, files.root())) {
        continue;
      }
      List<CudnnInventory.Install> installs =
          all.stream()
              .filter(install -> install.library().folder().isWithin(files.root().resolve("bin")))
              .toList();
      Version header =
          analysis.snapshot().cudnnHeaders().stream()
              .filter(each -> each.path().parent().equals(files.root().resolve("include")))
              .map(CudnnHeader::version)
              .findFirst()
              .orElse(null);
      Stream.of(
              otherCuda(files, release, installs),
              mixed(files, header, installs),
              partial(analysis, files, header, installs))
          .filter(Objects::nonNull)
          .limit(1)
          .map(
              finding ->
                  finding.remedy(
                      Action.Advice.of(
                          Text.of(
                              "windows.cudnn.fix",
                              release.first(release.major() < 11 ? 2 : 1),
                              files.root()))))
          .forEach(finding -> findings.add(finding.build()));
    }
    return findings;
  }

  private static boolean isBlamedAlready(Analysis analysis, TargetPath root) {
    return analysis.gpuStacks().stream()
        .flatMap(stack -> stack.libraryFaults().stream())
        .map(LibraryFault::culprit)
        .anyMatch(
            copy ->
                copy != null && copy.real().isWithin(root) && copy.real().name().contains("cudnn"));
  }

  private static Finding.@Nullable Builder otherCuda(
      WindowsFacts.ToolkitFiles files, Version release, List<CudnnInventory.Install> installs) {
    for (CudnnInventory.Install install : installs) {
      Version cuda = install.cuda();
      if (cuda != null && cuda.major() != release.major()) {
        return Finding.warning(
                FindingId.CUDNN_CUDA_MISMATCH,
                Subject.place(files.root()),
                Text.of("windows.cudnn.other-cuda", cuda.first(2), release))
            .evidence("installed", Wording.copy(install.library(), install.version()));
      }
    }
    return null;
  }

  private static Finding.@Nullable Builder mixed(
      WindowsFacts.ToolkitFiles files,
      @Nullable Version header,
      List<CudnnInventory.Install> installs) {
    String linked = files.cudnnLibImports();
    Set<Integer> compiled = new HashSet<>();
    Stream.of(header, linked == null ? null : LibraryCatalog.suffix(linked))
        .filter(Objects::nonNull)
        .forEach(version -> compiled.add(version.major()));
    List<Integer> run =
        installs.stream()
            .map(install -> LibraryCatalog.suffix(install.library().path().name()))
            .filter(Objects::nonNull)
            .map(Version::major)
            .toList();
    if (compiled.size() < 2 && (run.isEmpty() || run.containsAll(compiled))) {
      return null;
    }
    Finding.Builder finding =
        Finding.warning(
                FindingId.CUDNN_VERSION_MISMATCH,
                Subject.place(files.root()),
                Text.of("windows.cudnn.mixed"))
            .evidence("header", header)
            .evidence(
                "windows.label.lib", linked == null ? null : Text.of("windows.cudnn.lib", linked));
    installs.forEach(
        install ->
            finding.evidence("installed", Wording.copy(install.library(), install.version())));
    return finding;
  }

  private static Finding.@Nullable Builder partial(
      Analysis analysis,
      WindowsFacts.ToolkitFiles files,
      @Nullable Version header,
      List<CudnnInventory.Install> installs) {
    boolean forCompilers = files.cudnnLib() || !files.cudnnHeaders().isEmpty();
    Set<TargetPath> path = WindowsSearch.path(analysis.snapshot()).keySet();
    boolean runs =
        !installs.isEmpty()
            || analysis.cudnns().stream()
                .anyMatch(install -> path.contains(install.library().folder()));
    List<String> missing = new ArrayList<>();
    if (files.cudnnHeaders().stream().noneMatch("cudnn.h"::equalsIgnoreCase)) {
      missing.add("include\\cudnn.h");
    } else if (header == null) {
      // From cuDNN 8 on, cudnn.h only includes the other headers.
      missing.add("include\\cudnn_version.h");
    }
    if (!files.cudnnLib()) {
      missing.add("lib\\x64\\cudnn.lib");
    }
    if (!runs) {
      missing.add("bin\\cudnn64_" + (header == null ? "*" : header.major()) + ".dll");
    }
    if (missing.isEmpty() || (!forCompilers && installs.isEmpty())) {
      return null;
    }
    // The DLLs alone are all that a framework needs.
    return Finding.of(
            FindingId.TOOLKIT_INCOMPLETE,
            forCompilers ? Severity.WARNING : Severity.NOTE,
            Subject.place(files.root()),
            Text.of("windows.cudnn.partial"))
        .evidence("in", files.root())
        .evidence("missing", missing);
  }
}
