package dev.gpudoctor.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Run;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpusCommandTest {
  @TempDir Path root;
  private FakeMachine machine;

  @BeforeEach
  void fourGpus() {
    machine =
        new FakeMachine(root)
            .gpu("Tesla T4")
            .gpu("Tesla T4")
            .gpu("Tesla T4")
            .gpu("GeForce RTX 4090")
            .driver("580.95.05");
    LinuxSystem.memoryUsed(machine, 20000, 0, 9000, 500);
  }

  @Test
  void theTableFollowsTheMask() {
    String out = machine.env("CUDA_VISIBLE_DEVICES", "2,0,3").run("gpus").out();
    assertThat(out)
        .containsPattern("cuda:0 +2 .*\n +cuda:1 +0 .*\n +cuda:2 +3 .*\n +hidden +1 ")
        .contains("python (process 4242, 20000 MiB)", "20000 used, 4576 free");
    Run json = machine.run("gpus", "--json");
    assertThat(json.json().findValuesAsText("cudaIndex")).containsExactly("1", "null", "0", "2");
    assertThat(json.out()).doesNotContain("a2b3c4d");
  }

  @Test
  void withoutTheDriverTheOrderOfUnlikeGpusIsUnknown() {
    assertThat(machine.run("gpus", "--static").out()).contains("not checked");
    assertThat(machine.env("CUDA_DEVICE_ORDER", "PCI_BUS_ID").run("gpus", "--static").out())
        .containsPattern("cuda:3 +3 ");
  }

  @Test
  void pickTakesTheFreestOfTheVisible() {
    assertThat(machine.run("gpus", "--pick", "2").out())
        .isEqualTo("export CUDA_DEVICE_ORDER=PCI_BUS_ID\nexport CUDA_VISIBLE_DEVICES=1,3\n");
    assertThat(machine.env("CUDA_VISIBLE_DEVICES", "0,2").run("gpus", "--pick", "1").out())
        .endsWith("=2\n");
    assertThat(machine.run("gpus", "--pick", "3"))
        .extracting(Run::code, Run::out)
        .containsExactly(2, "");
    assertThat(machine.run("gpus", "--pick", "0").code()).isEqualTo(2);
  }

  @Test
  void aMigInstanceLeadsToItsGpu() {
    machine.program(
        "/usr/bin/nvidia-smi",
        words ->
            Fact.of(
                words.contains("-L")
                    ? "GPU 0: A100 (UUID: GPU-aa)\n  MIG 1g.10gb     Device  0: (UUID: MIG-bb)\n"
                    : words.toString().contains("memory.used")
                        ? "uuid, memory.used [MiB], b, c\nGPU-aa, [N/A], [N/A], [N/A]\n"
                        : "name, uuid, driver_version, mig.mode.current\nA100, GPU-aa, 580.95.05, Enabled\n"));
    assertThat(machine.env("CUDA_VISIBLE_DEVICES", "MIG-bb").run("gpus", "--static").out())
        .contains("1g.10gb MIG-bb")
        .containsPattern("cuda:0 +0 +A100");
  }
}
