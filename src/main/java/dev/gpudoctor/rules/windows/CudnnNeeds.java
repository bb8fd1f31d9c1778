package dev.gpudoctor.rules.windows;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.CudnnInventory;
import dev.gpudoctor.analysis.CudnnSet;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Rule;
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
                    "library-missing",
                    Severity.NOTE,
                    name,
                    Text.of("windows.needs", install.version(), name))
                .evidence("needs", Text.of("library.zlib.fix"))
                .build());
      }
    }
    return findings;
  }
}
