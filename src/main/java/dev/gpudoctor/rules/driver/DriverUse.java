package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Stack;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.matrix.Library;
import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.rules.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One file that serves as the driver's library, with the frameworks that get it. Usually there is
 * one; a framework's RPATH can give it another.
 */
record DriverUse(Binding binding, List<Stack> stacks, boolean isSystemWide) {
  static List<DriverUse> all(Analysis analysis) {
    if (analysis.snapshot().isDescribed()) {
      return List.of();
    }
    List<DriverUse> uses =
        new ArrayList<>(
            List.of(new DriverUse(analysis.driver().library(), new ArrayList<>(), true)));
    for (Stack stack : analysis.gpuStacks()) {
      Binding own =
          Objects.requireNonNullElse(
              stack.loading().library(Library.DRIVER), analysis.driver().library());
      DriverUse use =
          uses.stream()
              .filter(known -> Objects.equals(file(known.binding), file(own)))
              .findFirst()
              .orElse(null);
      if (use == null) {
        use = new DriverUse(own, new ArrayList<>(), false);
        uses.add(use);
      }
      use.stacks.add(stack);
    }
    return uses.size() > 1 && uses.get(0).stacks.isEmpty() ? uses.subList(1, uses.size()) : uses;
  }

  private static @Nullable TargetPath file(Binding binding) {
    Copy winner = binding.winner();
    return winner == null ? null : winner.real();
  }

  Text consequence() {
    return Wording.consequence(stacks, LoadStep.Need.GPU);
  }
}
