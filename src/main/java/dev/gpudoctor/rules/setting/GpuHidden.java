package dev.gpudoctor.rules.setting;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.DeviceMask;
import dev.gpudoctor.analysis.gpu.Devices;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.driver.Withheld;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;

/** {@code CUDA_VISIBLE_DEVICES} leaves no GPU to see. */
final class GpuHidden implements Rule {
  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    String mask = analysis.snapshot().variable(Devices.MASK);
    List<Gpu> all = analysis.devices().all();
    if (mask == null || all.isEmpty()) {
      return List.of();
    }
    List<Gpu> visible = analysis.devices().visible();
    if (visible == null) {
      return List.of(
          new Unchecked(
              Text.literal(Devices.MASK),
              Text.of("setting.hidden.unknown"),
              Link.DRIVER,
              analysis.everyProgram()));
    }
    if (!visible.isEmpty()) {
      return List.of();
    }
    if (Withheld.isJobWithoutGpu(analysis.snapshot())) {
      if (Objects.equals(analysis.driver().result(), 100) && analysis.driver().wasAskedUnmasked()) {
        return List.of();
      }
      // The scheduler's own values: unsetting them would take another job's GPU.
      if (mask.isEmpty() || mask.equals("NoDevFiles")) {
        return List.of(Withheld.byScheduler().affects(analysis.everyProgram()).build());
      }
    }
    Finding.Builder finding =
        Finding.error(
                FindingId.GPU_HIDDEN,
                Subject.variable(Devices.MASK),
                Text.of("setting.hidden", Devices.MASK))
            .evidence(
                "value",
                Text.of("setting.hidden." + reason(mask, all.size()), mask, all.size() - 1));
    for (int i = 0; i < all.size(); i++) {
      finding.evidence("gpu", i + ": " + all.get(i).name());
    }
    return List.of(
        finding
            .remedy(
                analysis.snapshot().isSlurmJob()
                    ? Action.Advice.of(Text.of("setting.hidden.slurm"))
                    : new Action.SetVariable(Devices.MASK, null))
            .affects(analysis.everyProgram())
            .build());
  }

  private static String reason(String mask, int count) {
    List<String> entries = List.of(mask.split(","));
    if (mask.isBlank()) {
      return "empty";
    }
    if (DeviceMask.hidesAnyMachine(mask)) {
      return "invalid";
    }
    if (new HashSet<>(entries).size() < entries.size()) {
      return "repeated";
    }
    return mask.startsWith("GPU-") || mask.startsWith("MIG-")
        ? "uuid"
        : count == 1 ? "only-zero" : "range";
  }
}
