package dev.gpudoctor.rules.windows;

import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The rules on Windows and WSL. */
public final class WindowsRules {
  private WindowsRules() {}

  public static List<Rule> all() {
    return List.of(
        on(Os.WSL, () -> List.of(new WslLinuxDriver(), new WindowsDriver())),
        on(
            Os.WINDOWS,
            () ->
                List.of(
                    new WindowsDriver(),
                    new Python32Bit(),
                    new WindowsGpuUnsupported(),
                    new PathInvalid(),
                    new ToolkitVariables(),
                    new CudnnNeeds(),
                    new CudnnInToolkit(),
                    new VisualStudioUnfit())));
  }

  /** Rules of one system, whose classes no other system loads. */
  private static Rule on(Os os, Supplier<List<Rule>> rules) {
    return analysis -> {
      List<Outcome> outcomes = new ArrayList<>();
      if (analysis.snapshot().os() == os) {
        rules.get().forEach(rule -> outcomes.addAll(rule.check(analysis)));
      }
      return outcomes;
    };
  }
}
