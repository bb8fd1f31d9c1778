package dev.gpudoctor.rules.windows;

import dev.gpudoctor.rules.Rule;
import java.util.List;

/** The rules on Windows and WSL. */
public final class WindowsRules {
  private WindowsRules() {}

  public static List<Rule> all() {
    return List.of();
  }
}
