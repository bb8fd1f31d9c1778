package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.shell.Distro;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;

/** apt knows NVIDIA's repository only by the key that was retired in 2022. */
final class AptKeyOutdated implements Rule {
  @Override
  public List<? extends Outcome> check(Analysis analysis) {
    Fact<TargetPath> keyring = analysis.snapshot().linuxOrUnknown().retiredKey();
    if (keyring.unavailable() != null) {
      return List.of(
          new Unchecked(Text.of("driver.apt-key.what"), Reason.text(keyring.unavailable())));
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
        Finding.warning(
                FindingId.APT_KEY_OUTDATED, Subject.other("7fa2af80"), Text.of("driver.apt-key"))
            .evidence("in", keyring.value())
            .evidence("shows-as", "NO_PUBKEY A4B469963BF863CC")
            .remedy(new Action.Advice(Text.of("driver.apt-key.fix"), commands))
            .build());
  }
}
