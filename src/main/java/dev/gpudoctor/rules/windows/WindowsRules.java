package dev.gpudoctor.rules.windows;

import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.snapshot.Os;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The rules on Windows. */
public final class WindowsRules {
  private WindowsRules() {}

  public static List<Rule> all() {
    return List.of(
        onWindows(
            () ->
                List.of(
                    new Python32Bit(),
                    new WindowsGpuUnsupported(),
                    new PathInvalid(),
                    new CudnnNeeds(),
                    new CudnnInToolkit(),
                    new VisualStudioUnfit())));
  }

  /** No other system loads their classes. */
  private static Rule onWindows(Supplier<List<Rule>> rules) {
    return analysis -> {
      List<Outcome> outcomes = new ArrayList<>();
      if (analysis.snapshot().os() == Os.WINDOWS) {
        rules.get().forEach(rule -> outcomes.addAll(rule.apply(analysis)));
      }
      return outcomes;
    };
  }
}
