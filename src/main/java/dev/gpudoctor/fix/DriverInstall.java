package dev.gpudoctor.fix;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Fix;
import dev.gpudoctor.model.Gpu;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Version;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Chooses a driver branch that serves every GPU, and the commands that install it. */
public final class DriverInstall {
  private static final String DOWNLOADS = "https://www.nvidia.com/drivers";
  private static final Version FIRST_WITH_OPEN_MODULES = Version.of(7, 5);

  private DriverInstall() {}

  /**
   * The oldest maintained branch that will do, else the newest that will; null where none serves
   * these GPUs.
   */
  public static Rows.@Nullable Branch choose(Matrix matrix, List<Gpu> gpus, int minimumBranch) {
    Rows.Branch chosen = null;
    for (Rows.Branch branch : matrix.branches()) {
      boolean serves =
          gpus.stream()
              .map(Gpu::capability)
              .filter(Objects::nonNull)
              .allMatch(capability -> serves(matrix, branch, capability));
      if (serves && branch.last() >= minimumBranch && (chosen == null || !chosen.maintained())) {
        chosen = branch;
      }
    }
    return chosen;
  }

  private static boolean serves(Matrix matrix, Rows.Branch branch, Version capability) {
    return capability.isAtLeast(branch.minCapability())
        && branch.branch() >= matrix.firstBranchFor(capability);
  }

  static @Nullable Trial plan(Analysis analysis, Trial trial, int minimumBranch) {
    Machine machine = analysis.snapshot().machine();
    List<Gpu> gpus = analysis.devices().all();
    if (minimumBranch == Integer.MAX_VALUE) {
      return trial.unchecked(Fix.Reach.DRIVER, Text.of("fix.driver.newest", DOWNLOADS), List.of());
    }
    Rows.Branch branch = choose(analysis.matrix(), gpus, minimumBranch);
    if (branch == null) {
      return null;
    }
    if (machine.container() || machine.os().hasWindowsDriver()) {
      String where = machine.container() ? "host" : machine.os() == Os.WSL ? "wsl" : "windows";
      return trial.unchecked(
          Fix.Reach.DRIVER, Text.of("fix.driver." + where, branch.branch(), DOWNLOADS), List.of());
    }
    boolean open =
        gpus.stream()
            .allMatch(
                gpu ->
                    gpu.capability() == null
                        || gpu.capability().isAtLeast(FIRST_WITH_OPEN_MODULES));
    if (machine.distribution().contains("ubuntu")) {
      Command install =
          Command.asRoot(
              "apt-get", "install", "nvidia-driver-" + branch.branch() + (open ? "-open" : ""));
      return trial.unchecked(
          Fix.Reach.DRIVER, Text.of("fix.driver", branch.branch()), List.of(install));
    }
    return trial.unchecked(
        Fix.Reach.DRIVER,
        Text.of(open ? "fix.driver.open" : "fix.driver.proprietary", branch.branch(), DOWNLOADS),
        List.of());
  }
}
