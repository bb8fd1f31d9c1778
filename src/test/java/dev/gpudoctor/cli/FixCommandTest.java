package dev.gpudoctor.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Run;
import dev.gpudoctor.testing.Venv;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FixCommandTest {
  private FakeMachine machine;
  private Venv venv;

  @BeforeEach
  void workstation(@TempDir Path root) {
    machine = new FakeMachine(root).gpu("GeForce RTX 3090").driver("535.104.05");
    venv = machine.venv("/srv/venv", "3.11");
  }

  private List<String> commands() {
    return machine.run("fix", "--json").json().path("steps").findValuesAsText("command");
  }

  @Test
  void variablesComeBeforePackagesAndTheDriverIsKept() {
    venv.torch("2.11.0+cu130");
    machine.env("CUDA_VISIBLE_DEVICES", "3");
    assertThat(commands())
        .containsExactly(
            "unset CUDA_VISIBLE_DEVICES",
            "/srv/venv/bin/python -m pip uninstall -y torch",
            "/srv/venv/bin/python -m pip install --extra-index-url https://download.pytorch.org/whl/cu128 torch==2.11.0+cu128");
    Run forEval = machine.run("fix", "--shell", "bash");
    assertThat(forEval.out()).isEqualTo("unset CUDA_VISIBLE_DEVICES\n");
    assertThat(forEval.err()).contains("also has steps");
  }

  @Test
  void entryThatAnotherFrameworkNeedsIsNotTakenAway() {
    venv.torch("2.5.1+cu124").onnxruntime("1.20.1", "12.1");
    machine
        .toolkit("12.1")
        .cudnn("/usr/local/cuda-12.1/lib64", "9.1.0", "12.1")
        .env("LD_LIBRARY_PATH", "/usr/local/cuda-12.1/lib64");
    assertThat(commands())
        .singleElement()
        .asString()
        .startsWith("export LD_LIBRARY_PATH=" + venv.site + "/nvidia/nvjitlink/lib${");
  }

  @Test
  void missingPluginIsInstalledInTheFrameworksOwnRelease() {
    venv.jax("0.10.2", null);
    assertThat(commands()).last().asString().endsWith("install 'jax[cuda12]==0.10.2'");
  }

  @Test
  void workingMachineHasNothingToFix() {
    venv.torch("2.5.1+cu124");
    assertThat(machine.run("fix").out()).isEqualTo("Nothing to fix.\n");
    assertThat(machine.run("fix", "--shell", "bash").out()).isEmpty();
  }

  @Test
  void savedScriptKeepsAHostileValueAsText(@TempDir Path folder) throws IOException {
    assumeTrue(Files.exists(Path.of("/bin/bash")), "no bash");
    String odd = "/opt/it's $(touch ran) `x`\n; dir";
    venv.torch("2.5.1+cu124");
    machine
        .toolkit("12.1")
        .env("LD_LIBRARY_PATH", "/usr/local/cuda-12.1/lib64:" + odd.replace(";", ""));
    assertThat(machine.run("fix", "-o", folder + "/fix.sh").code()).isZero();
    assertThat(
            Run.process(
                    folder,
                    Map.of(),
                    "/bin/bash",
                    "-c",
                    ". ./fix.sh; printf %s \"$LD_LIBRARY_PATH\"")
                .out())
        .isEqualTo(odd.replace(";", ""));
    assertThat(folder.resolve("ran")).doesNotExist();
  }
}
