package dev.gpudoctor.verify;

import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Fix;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts what verify saw into findings, without their causes. */
final class Failures {
  /** No generation of PCIe carries more on a lane, so a faster copy took another road. */
  private static final double LANE_GBPS = 8;

  private Failures() {}

  static Finding.Builder of(Measurement failed, Severity severity) {
    Step step = failed.outcome();
    FindingId id =
        switch (step.status()) {
          case WRONG -> FindingId.WRONG_RESULT;
          case FALLBACK -> FindingId.CPU_FALLBACK;
          case CRASHED -> FindingId.LAYER_CRASHED;
          case HUNG -> FindingId.LAYER_HUNG;
          default -> FindingId.LAYER_FAILED;
        };
    boolean framework = failed.layer() == Layer.FRAMEWORK;
    return Finding.of(
            id,
            severity,
            framework
                ? Subject.ofPackage(failed.users().get(0).name())
                : Subject.other(failed.layer().key()),
            Text.of(
                "verify.failure." + step.status().key(),
                failed.title(),
                step.title(),
                failed.gpu()))
        .evidence(
            framework ? "in" : "loads",
            framework ? failed.users().get(0).environment().prefix() : failed.file())
        .evidence(
            "needed-by", framework || failed.users().isEmpty() ? null : Wording.who(failed.users()))
        .evidence("shows-as", step.detail());
  }

  /** For a failure that nothing known explains. */
  static Fix advice(Measurement failed) {
    String topic =
        switch (failed.layer()) {
          case DRIVER, KERNEL, BANDWIDTH -> "driver";
          case CUBLAS, CUDNN -> "library";
          case NVCC, FRAMEWORK -> failed.layer().key();
        };
    return unchecked(
        switch (failed.status()) {
          case WRONG -> "wrong";
          case HUNG -> "hung";
          default -> topic;
        });
  }

  static Finding outOfMemory(Measurement failed, Severity severity, List<String> affects) {
    return Finding.of(
            Causes.MEMORY_ID, severity, Subject.GPU, Text.of("verify.memory", failed.gpu()))
        .evidence("shows-as", failed.outcome().detail())
        .affects(affects)
        .build()
        .withFix(unchecked("memory"));
  }

  static @Nullable Finding narrowLink(Measurement copies) {
    Map<String, Double> figures = copies.figures();
    int lanes = figures.getOrDefault("lanes", 0.0).intValue();
    int most = figures.getOrDefault("maxLanes", 0.0).intValue();
    if (lanes >= most || figures.getOrDefault("hostToDeviceGBps", 0.0) > lanes * LANE_GBPS) {
      return null;
    }
    return Finding.of(
            FindingId.PCIE_LINK_NARROW,
            Severity.NOTE,
            Subject.other("gpu " + copies.gpu()),
            Text.of("verify.link", copies.gpu(), lanes, most))
        .build()
        .withFix(unchecked("link"));
  }

  static Finding mispredicted(Misprediction surprise) {
    return Finding.of(
            FindingId.LIBRARY_MISPREDICTED,
            Severity.NOTE,
            Subject.library(surprise.name()),
            Text.of("verify.mispredicted", surprise.stack().label(), surprise.name()))
        .evidence("loads", surprise.describe())
        .affects(surprise.stack().key())
        .build();
  }

  private static Fix unchecked(String topic) {
    Fix.Step step = new Fix.Step(Fix.Reach.DRIVER, Text.of("verify.fix." + topic), List.of());
    return new Fix(Fix.Confidence.UNCHECKED, List.of(step), null);
  }
}
