package dev.gpudoctor.rules.toolkit;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.cudnn.CudnnInventory;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.CudnnHeader;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;

/**
 * A cuDNN header states another release than the library beside it. Only programs compiled against
 * it suffer.
 */
final class StaleCudnnHeader implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    List<CudnnInventory.Install> installs = analysis.cudnns();
    List<Finding> findings = new ArrayList<>();
    for (CudnnInventory.Install install : installs) {
      CudnnHeader header = install.header();
      // Several majors may share a folder, and the header belongs to one of them.
      if (header != null
          && installs.stream()
              .noneMatch(
                  other ->
                      other.header() != null
                          && header.path().equals(other.header().path())
                          && (other.version() == null
                              || other.version().isIn(header.version().first(2))))) {
        findings.add(
            Finding.of(
                    FindingId.CUDNN_VERSION_MISMATCH,
                    Severity.NOTE,
                    Subject.place(header.path()),
                    Text.of("library.stale-header", header.version(), install.version()))
                .evidence("header", header.path())
                .evidence("installed", install.library().path())
                .build());
      }
    }
    return findings;
  }
}
