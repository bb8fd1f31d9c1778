package dev.gpudoctor.rules.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Report;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Machines that work get notes; their look-alikes, on which something will fail, a warning. */
class WorkingHostsTest {
  private FakeMachine machine;

  @BeforeEach
  void working(@TempDir Path root) {
    machine =
        LinuxSystem.working(root, "GeForce RTX 3090", "550.54.14")
            .file("/proc/self/status", "Uid:\t1000\t1000\n");
  }

  @ParameterizedTest
  @CsvSource({"1000, 24500, false", "1001, 23000, true", ", 23000, false", ", 24500, true"})
  void aFullGpuIsAWarningOnlyWhereItIsNotTheUsersOwnJob(String owner, int used, boolean warns) {
    if (owner != null) {
      machine.file("/proc/4242/status", "Name:\tpython\nUid:\t" + owner + "\t" + owner + "\n");
    }
    Report report = LinuxSystem.memoryUsed(machine, used).check();
    assertThat(warns ? report.warnings() : report.notes()).containsExactly("gpu-memory-exhausted");
  }

  @Test
  void dockerIsAWarningOnlyWhereItNamesTheMissingRuntime() {
    assertThat(machine.file("/usr/bin/dockerd", "").check().isQuiet().notes())
        .contains("container-toolkit-missing");
    machine.file(
        "/etc/docker/daemon.json",
        "{\"runtimes\": {\"nvidia\": {\"path\": \"nvidia-container-runtime\"}}}");
    assertThat(machine.check().warnings()).containsExactly("container-toolkit-missing");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "python train.py zqzq /home/bob/x",
        "/home/bob/env/bin/python zqzq",
        "python:zqzq",
        "C:\\Users\\bob\\My Env\\python.exe zqzq"
      })
  void ofAProcessTitleOnlyTheProgramIsShown(String title) {
    var smi = LinuxSystem.memoryUsed(machine, 24000).host.programs.get("/usr/bin/nvidia-smi");
    machine.program(
        "/usr/bin/nvidia-smi",
        words ->
            smi.apply(words)
                .map(text -> text.replace("/srv/env/bin/python --token=hunter2", title)));
    for (String command : List.of("gpus", "check")) {
      assertThat(machine.run(command, "--json").out())
          .contains("\"python")
          .doesNotContain("zqzq", "bob");
    }
  }
}
