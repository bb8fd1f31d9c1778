package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.Distro;
import dev.gpudoctor.model.Action;
import dev.gpudoctor.model.Command;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Outcome;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.model.Unchecked;
import dev.gpudoctor.rules.Rule;
import java.util.ArrayList;
import java.util.List;

/** apt knows NVIDIA's repository only by the key that was retired in 2022. */
final class AptKeyOutdated implements Rule {
  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    Fact<TargetPath> keyring = analysis.snapshot().linuxOrUnknown().retiredKey();
    if (keyring.unavailable() != null) {
      return List.of(
          new Unchecked(
              Text.of("driver.apt-key.what"), Text.literal(keyring.unavailable()), List.of()));
    }
    if (keyring.value() == null) {
      return List.of();
    }
    List<Command> steps = new ArrayList<>(new Distro(analysis.snapshot()).repository());
    if (!steps.isEmpty()) {
      // Once the new key is downloaded: a hand-written line would clash with the one that it
      // brings.
      steps.add(
          1,
          Command.asRoot(
              "find",
              "/etc/apt",
              "-name",
              "*.list",
              "-exec",
              "grep",
              "-q",
              "^deb.*/compute/cuda/repos/",
              "{}",
              ";",
              "-exec",
              "sed",
              "-i.bak",
              "--follow-symlinks",
              "\\|/compute/cuda/repos/|s/^deb/#deb/",
              "{}",
              "+"));
    }
    List<Command> commands = steps.isEmpty() ? List.of() : List.of(new Command.Sequence(steps));
    return List.of(
        Finding.warning("apt-key-outdated", "7fa2af80", Text.of("driver.apt-key"))
            .evidence("in", keyring.value())
            .evidence("shows-as", "NO_PUBKEY A4B469963BF863CC")
            .remedy(new Action.Advice(Text.of("driver.apt-key.fix"), commands))
            .build());
  }
}
