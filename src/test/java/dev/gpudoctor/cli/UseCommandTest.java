package dev.gpudoctor.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Run;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UseCommandTest {
  private static final String ODD = "/opt/cuda 11.8 it's \"$new\" `x`";

  @TempDir Path root;
  private FakeMachine machine;

  @BeforeEach
  void twoToolkits() {
    machine =
        new FakeMachine(root)
            .toolkit("12.4")
            .link("/usr/local/cuda", "cuda-12.4")
            .file(ODD + "/version.txt", "CUDA Version 11.8.0")
            .file(ODD + "/bin/ptxas", "")
            .file(ODD + "/lib64/x", "")
            .env("PATH", "/usr/local/cuda/bin:/my tools:/usr/local/cuda-9.0/bin:/usr/bin:/bin")
            .env("LD_LIBRARY_PATH", "/usr/local/cuda-12.4/lib64:/opt/ffmpeg:");
  }

  @ParameterizedTest
  @CsvSource({"bash, bash", "zsh, zsh", "fish, fish", "powershell, pwsh"})
  void switchesInARealShellAndTwiceChangesNothing(String shell, String program) {
    String code = machine.run("use", "11.8", "--shell", shell).out();
    Run run =
        Run.process(
            root,
            Map.of(
                "HOME",
                root.toString(),
                "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT",
                "1",
                "POWERSHELL_TELEMETRY_OPTOUT",
                "1",
                "PATH",
                System.getenv("PATH"),
                "DOTNET_ROOT",
                System.getenv().getOrDefault("DOTNET_ROOT", "")),
            LinuxSystem.realProgram(program),
            "-c",
            code + code + "printenv PATH LD_LIBRARY_PATH CUDA_HOME");
    List<String> values = run.out().lines().toList();
    assertThat(values)
        .as(run.err())
        .containsExactly(ODD + "/bin:/my tools:/usr/bin:/bin", ODD + "/lib64:/opt/ffmpeg", ODD);
    machine
        .env("PATH", values.get(0))
        .env("LD_LIBRARY_PATH", values.get(1))
        .env("CUDA_HOME", values.get(2));
    assertThat(machine.run("use", "11.8", "--shell", shell).out()).isEqualTo(code);
  }

  @Test
  void listsTheToolkitsAndRefusesAnAbsentOne() {
    assertThat(machine.run("use").out())
        .contains(ODD)
        .containsPattern("\\* +12.4 +/usr/local/cuda-12.4");
    Run absent = machine.run("use", "10.2");
    assertThat(absent).extracting(Run::code, Run::out).containsExactly(2, "");
    assertThat(absent.err()).contains("10.2 is not installed", "11.8", "12.4");
    assertThat(machine.run("use", "12", "--shell", "cmd").out())
        .contains("set \"CUDA_HOME=/usr/local/cuda-12.4\"");
  }

  @Test
  void theSystemsOwnToolkitNeitherLeavesThePathNorJumpsTheQueue() {
    machine
        .program("/usr/bin/nvcc", unused -> Fact.of("release 11.5, V11.5.119"))
        .env("PATH", "/srv/venv/bin:/usr/local/cuda/bin:/usr/bin");
    assertThat(machine.run("use", "11.5").out()).startsWith("export PATH=/srv/venv/bin:/usr/bin\n");
    assertThat(machine.run("use", "12.4").out())
        .startsWith("export PATH=/usr/local/cuda-12.4/bin:/srv/venv/bin:/usr/bin\n");
  }
}
