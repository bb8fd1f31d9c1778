package dev.gpudoctor.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.testing.FakeMachine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReasonTest {
  private static final String REASON = "permission denied";

  @Test
  void aProbesReasonIsToldInTheUsersLanguage(@TempDir Path root) {
    FakeMachine machine = new FakeMachine(root).gpu("GeForce RTX 3090").driver("580.95.05");
    machine.program("/usr/bin/nvidia-smi", arguments -> Fact.unavailable(REASON));
    assertThat(machine.run("check").out()).contains(REASON);
    assertThat(machine.run("check", "--lang", "zh").out())
        .contains("nvidia-smi")
        .doesNotContain(REASON);
  }
}
