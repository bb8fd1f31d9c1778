package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.cudnn.CudnnInventory;
import dev.gpudoctor.analysis.cudnn.CudnnSet;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;

/**
 * A described cuDNN needs a DLL that NVIDIA does not ship with it. A description cannot say whether
 * that one is installed; on a real machine the library rules look for it.
 */
final class CudnnNeeds implements Rule {
  @Override
  public List<Finding> check(Analysis analysis) {
    List<Finding> findings = new ArrayList<>();
    for (CudnnInventory.Install install :
        analysis.snapshot().isDescribed() ? analysis.cudnns() : List.<CudnnInventory.Install>of()) {
      for (String name : CudnnSet.windowsNeeds(analysis.matrix(), install.version())) {
        findings.add(
            Finding.of(
                    FindingId.LIBRARY_MISSING,
                    Severity.NOTE,
                    Subject.library(name),
                    Text.of("windows.needs", install.version(), name))
                .evidence("needs", Text.of("library.zlib.fix"))
                .build());
      }
    }
    return findings;
  }
}
