package dev.gpudoctor.rules.framework;

import dev.gpudoctor.rules.Rule;
import java.util.List;

/** The rules on a framework's build, against the GPU, Python and the other packages. */
public final class FrameworkRules {
  private FrameworkRules() {}

  public static List<Rule> all() {
    return List.of(
        new PythonUnsupported(),
        new SharedFolderConflict(),
        new CpuOnlyBuild(),
        new CpuUnsupported(),
        new GpuOutOfReach(),
        new CudnnOutOfReach(),
        new CompanionConflict(),
        new WishedWheelConflict(),
        new LeftOut());
  }
}
