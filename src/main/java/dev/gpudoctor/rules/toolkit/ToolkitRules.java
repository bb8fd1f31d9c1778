package dev.gpudoctor.rules.toolkit;

import dev.gpudoctor.rules.Rule;
import java.util.List;

/** The rules on toolkits and on what is compiled with them. */
public final class ToolkitRules {
  private ToolkitRules() {}

  public static List<Rule> all() {
    return List.of(
        new CompilerUnsupported(),
        new GpuNotTargeted(),
        new ToolkitsDisagree(),
        new XlaToolsMissing(),
        new CuptiMissing(),
        new StaleCudnnHeader());
  }
}
