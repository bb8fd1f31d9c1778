package dev.gpudoctor.verify;

import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Fix;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Wording;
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
    String id =
        switch (step.status()) {
          case WRONG -> "wrong-result";
          case FALLBACK -> "cpu-fallback";
          case CRASHED -> "layer-crashed";
          case HUNG -> "layer-hung";
          default -> "layer-failed";
        };
    boolean framework = failed.layer() == Layer.FRAMEWORK;
    return Finding.of(
            id,
            severity,
            framework ? failed.users().get(0).framework().name() : failed.layer().key(),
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
    return Finding.of(Causes.MEMORY_ID, severity, "gpu", Text.of("verify.memory", failed.gpu()))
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
            "pcie-link-narrow",
            Severity.NOTE,
            "gpu " + copies.gpu(),
            Text.of("verify.link", copies.gpu(), lanes, most))
        .build()
        .withFix(unchecked("link"));
  }

  static Finding mispredicted(Surprise surprise) {
    return Finding.of(
            "library-mispredicted",
            Severity.NOTE,
            surprise.name(),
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
