package dev.gpudoctor.fix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Printed package fixes, run by the real installers on small packages of our own. */
@EnabledOnOs(OS.LINUX)
class RealInstallersIT {
  @TempDir Path folder;
  private Terminal terminal;

  @BeforeEach
  void open() throws IOException {
    terminal = new Terminal(folder).withDriver("");
    Files.copy(Path.of("src/test/resources/packages.py"), folder.resolve("packages.py"));
    terminal.must("python3 packages.py");
  }

  private String fix(String environment) {
    List<String> commands =
        terminal
            .run("gd fix --json --no-redact --python " + environment)
            .json()
            .path("steps")
            .findValuesAsText("command");
    assertThat(commands).isNotEmpty();
    return String.join("\n", commands);
  }

  private List<String> errors() {
    return terminal.run("gd --json --python env").report().errors();
  }

  private void makeVenv(String installer, String packages) {
    terminal.variables.putAll(
        Map.of(
            "PIP_NO_INDEX",
            "1",
            "PIP_FIND_LINKS",
            folder + "/wheels",
            "UV_OFFLINE",
            "1",
            "UV_FIND_LINKS",
            folder + "/wheels"));
    if (installer.equals("uv")) {
      terminal.variables.put(
          "PATH", "/usr/bin:/bin:" + Path.of(LinuxSystem.realProgram("uv")).getParent());
      terminal.must("uv venv -p /usr/bin/python3 env; uv pip install -p env " + packages);
    } else {
      terminal.must("python3 -m venv env; env/bin/python -m pip install " + packages);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "pip, torch==2.5.1+cpu, torch, cpu-only-build",
    "pip, onnxruntime-gpu==1.20.1 onnxruntime==1.20.1, onnxruntime, package-conflict",
    "uv, onnxruntime-gpu==1.20.1 onnxruntime==1.20.1, onnxruntime, package-conflict"
  })
  void aFailedInstallLosesNothingAndAGoodOneCures(
      String installer, String packages, String module, String id) {
    makeVenv(installer, packages);
    String fix = fix("env");
    String files = "find env -type f ! -name '*.pyc' -exec cksum {} + | sort";
    String before = terminal.must(files);
    assertThat(terminal.run("mv wheels away; mkdir wheels\n" + fix).code()).isNotZero();
    assertThat(terminal.must(files)).isEqualTo(before);

    terminal.must("mv away/* wheels\n" + fix);
    assertThat(terminal.must("env/bin/python -c 'import " + module + " as m; print(m.KIND)'"))
        .isEqualTo("gpu\n");
    assertThat(
            terminal.run("gd --json --python env").json().path("findings").findValuesAsText("id"))
        .doesNotContain(id);
    assertThat(terminal.must("find env -name gpudoctor-download")).isEmpty();
  }

  @Test
  void aDamagedCondaPackageComesAgainFromItsOwnChannelOrStaysAsItIs() {
    terminal.variables.put(
        "PATH", "/usr/bin:/bin:" + Path.of(LinuxSystem.realProgram("micromamba")).getParent());
    terminal.variables.put("MAMBA_ROOT_PREFIX", folder + "/mamba");
    terminal.must("micromamba create -y -p ./env --override-channels -c file://$PWD/own pytorch");
    assertThat(errors()).isEmpty();
    // In place, which also damages the copy in the package cache.
    terminal.must(": >env/lib/python3.11/site-packages/torch/lib/libtorch_global_deps.so");
    assertThat(errors()).containsExactly("library-damaged");
    String fix = fix("env");

    assertThat(terminal.run("mv own/noarch/*.bz2 .; rm -r mamba\n" + fix).code()).isNotZero();
    assertThat(folder.resolve("env/lib/python3.11/site-packages/torch/version.py")).exists();

    terminal.must("mv *.bz2 own/noarch\n" + fix);
    assertThat(errors()).isEmpty();
    assertThat(folder.resolve("env/gpudoctor-download")).doesNotExist();
  }
}
