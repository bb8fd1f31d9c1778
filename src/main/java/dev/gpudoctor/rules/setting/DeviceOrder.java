package dev.gpudoctor.rules.setting;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.Devices;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Locale;

/** The driver refuses to start under a {@code CUDA_DEVICE_ORDER} that it does not know. */
final class DeviceOrder implements Rule {
  private static final List<String> KNOWN = List.of("PCI_BUS_ID", "FASTEST_FIRST");
  private static final int INVALID_DEVICE = 101;

  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    String value = analysis.snapshot().variable(Devices.ORDER);
    if (value == null || KNOWN.contains(value)) {
      return List.of();
    }
    Integer result = analysis.driver().result();
    if (result == null) {
      return List.of(
          new Unchecked(
              Text.literal(Devices.ORDER),
              Text.of("link.why.value", Devices.ORDER),
              Link.SETTINGS,
              analysis.everyProgram()));
    }
    String meant = value.strip().toUpperCase(Locale.ROOT);
    return result != INVALID_DEVICE
        ? List.of()
        : List.of(
            Finding.error(
                    FindingId.SETTING_INVALID,
                    Subject.variable(Devices.ORDER),
                    Text.of("setting.order", Devices.ORDER))
                .evidence("value", value)
                .evidence("supports", KNOWN)
                .remedy(new Action.SetVariable(Devices.ORDER, KNOWN.contains(meant) ? meant : null))
                .affects(analysis.everyProgram())
                .build());
  }
}
