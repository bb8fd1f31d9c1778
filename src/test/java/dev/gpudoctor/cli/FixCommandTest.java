package dev.gpudoctor.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.LinuxSystem;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  @ParameterizedTest
  @CsvSource({"fix.sh, bash", "fix.zsh, zsh", "fix.fish, fish", "fix.ps1, pwsh"})
  void aScriptHoldsRealPathsAndNoSecrets(String file, String shell, @TempDir Path folder) {
    venv.torch("2.5.1+cu124");
    for (String kept :
        List.of("/home/labshare/venv/lib", "/home/labshare/lib:/mnt/token=hunter2/lib")) {
      String value = "/usr/local/cuda-12.1/lib64:" + kept;
      machine.toolkit("12.1").env("LD_LIBRARY_PATH", value).run("fix", "-o", folder + "/" + file);
      assertThat(folder.resolve(file)).content().doesNotContain("hunter2");
      assertThat(
              Run.process(
                      folder,
                      Map.of(
                          "LD_LIBRARY_PATH",
                          value,
                          "PATH",
                          "/usr/bin:/bin",
                          "HOME",
                          folder.toString()),
                      LinuxSystem.realProgram(shell),
                      "-c",
                      ". ./" + file + "; printenv LD_LIBRARY_PATH")
                  .out())
          .isEqualTo(kept + "\n");
    }
  }

  @Test
  void oneBanIsLiftedAndTheOthersStay(@TempDir Path root) {
    String file = "/etc/modprobe.d/blacklist.conf";
    String bans = "blacklist pcspkr\nblacklist nvidia\nblacklist nvidiafb\n";
    FakeMachine idle = LinuxSystem.idle(root, "GeForce RTX 3090", "550.54.14").file(file, bans);
    Run.process(
        root,
        Map.of("PATH", "/usr/bin:/bin"),
        "/bin/sh",
        "-c",
        idle.check().commands().get(0).replace("sudo ", "").replace("/etc/", root + "/etc/"));
    assertThat(idle.path(file))
        .hasContent("blacklist pcspkr\n#blacklist nvidia\nblacklist nvidiafb\n");
    assertThat(idle.path(file + ".bak")).hasContent(bans);
  }
}
