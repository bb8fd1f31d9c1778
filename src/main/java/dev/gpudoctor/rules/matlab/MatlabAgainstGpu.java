package dev.gpudoctor.rules.matlab;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.matrix.Basis;
import dev.gpudoctor.matrix.MatlabRelease;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.MatlabFacts;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The MATLAB release against the GPU and the driver, which are all that gpuArray needs. */
final class MatlabAgainstGpu {
  private final Analysis analysis;
  private final MatlabFacts facts;
  private final List<String> affected;

  MatlabAgainstGpu(Analysis analysis, MatlabFacts facts) {
    this.analysis = analysis;
    this.facts = facts;
    this.affected = facts.matconvnet() == null ? List.of() : List.of(facts.matconvnet().key());
  }

  List<Outcome> check() {
    if (facts.installations().isEmpty()) {
      return List.of(
          new Unchecked(
              Text.literal("MATLAB"), Text.of("matlab.not-found"), Link.INTERPRETER, affected));
    }
    MatlabFacts.Matlab matlab = facts.installations().get(0);
    if (affected.isEmpty() && !Objects.equals(matlab.parallelToolbox(), true)) {
      return List.of();
    }
    String name = "MATLAB " + Objects.toString(matlab.release(), matlab.root().name());
    if (Objects.equals(matlab.parallelToolbox(), false)) {
      return List.of(
          Finding.error(
                  FindingId.TOOLKIT_INCOMPLETE,
                  Subject.ofPackage(name),
                  Text.of("matlab.no-toolbox", name))
              .evidence("in", matlab.root())
              .remedy(Action.Advice.of(Text.of("matlab.no-toolbox.fix")))
              .affects(affected)
              .build());
    }
    MatlabRelease row = MatlabRelease.named(analysis.matrix(), matlab.release());
    if (row == null) {
      return List.of(
          new Unchecked(Text.literal(name), Text.of("matlab.unknown"), Link.INTERPRETER, affected));
    }
    List<Finding.Builder> findings = new ArrayList<>();
    if (!analysis.driver().runs(row.cuda())) {
      Rows.Cuda cuda = analysis.matrix().cuda(row.cuda());
      findings.add(
          finding(
                  FindingId.DRIVER_TOO_OLD,
                  name,
                  row,
                  "cuda",
                  Text.of("matlab.driver", name, row.cuda()))
              .evidence("driver", analysis.driver().version())
              .remedy(new Action.InstallDriver(cuda == null ? 0 : cuda.branch())));
    }
    List<Gpu> gpus =
        analysis.devices().inUse().stream().filter(gpu -> gpu.capability() != null).toList();
    // One GPU that suits is enough: MATLAB uses one at a time.
    if (!gpus.isEmpty() && gpus.stream().noneMatch(gpu -> suits(row, gpu))) {
      findings.add(outOfRange(name, row, gpus.get(0)));
    }
    return findings.stream()
        .<Outcome>map(finding -> finding.evidence("in", matlab.root()).affects(affected).build())
        .toList();
  }

  private static boolean suits(MatlabRelease row, Gpu gpu) {
    Version capability = requireNonNull(gpu.capability());
    return capability.isAtLeast(row.minCapability())
        && !row.maxCapability().isSurelyBelow(capability);
  }

  private Finding.Builder outOfRange(String name, MatlabRelease row, Gpu gpu) {
    List<String> suitable =
        MatlabRelease.all(analysis.matrix()).stream()
            .filter(other -> suits(other, gpu))
            .map(MatlabRelease::release)
            .toList();
    Finding.Builder finding =
        requireNonNull(gpu.capability()).isBelow(row.minCapability())
            ? finding(
                FindingId.GPU_TOO_OLD,
                name,
                row,
                "minCapability",
                Text.of("matlab.too-old", name, row.minCapability()))
            : Finding.warning(
                    FindingId.GPU_TOO_NEW,
                    Subject.ofPackage(name),
                    Text.of(row.refusesNewer() ? "matlab.too-new.refused" : "matlab.too-new", name))
                .evidence("basis", Wording.grade(row.basis().of("maxCapability")));
    return finding
        .evidence("gpu", Wording.gpu(gpu))
        .remedy(
            Action.Advice.of(
                suitable.isEmpty()
                    ? Text.of("matlab.release.fix.newest")
                    : Text.of(
                        "matlab.release.fix", suitable.get(0), suitable.get(suitable.size() - 1))));
  }

  private static Finding.Builder finding(
      FindingId id, String name, MatlabRelease row, String field, Text title) {
    Basis.Grade grade = row.basis().of(field);
    return Finding.of(id, grade.strongest(), Subject.ofPackage(name), title)
        .evidence("basis", Wording.grade(grade));
  }
}
