package dev.gpudoctor.probe.python;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Run;
import dev.gpudoctor.testing.Venv;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PythonProbeTest {
  private FakeMachine machine;

  @BeforeEach
  void bareMachine(@TempDir Path root) {
    machine = new FakeMachine(root);
  }

  private void interpreter(String path) {
    machine.program(
        path,
        unused -> {
          throw new AssertionError("an interpreter was run");
        });
  }

  private void torchIn(String site) {
    machine.file(site + "/torch/version.py", "__version__ = '2.5.1+cpu'\ncuda = None\n");
  }

  /**
   * The kind, prefix and version of the environment, and the folder that its framework comes from.
   */
  private String found(String... options) {
    JsonNode environment = machine.check(options).json().at("/snapshot/environments/0");
    return Stream.of("/kind", "/prefix", "/version", "/frameworks/0/site")
        .map(field -> environment.at(field).asText("-"))
        .filter(text -> !text.isEmpty())
        .collect(Collectors.joining(" "));
  }

  @Test
  void systemPythonSeesTheUserSiteFirst() {
    interpreter("/usr/bin/python3.10");
    machine.link("/usr/bin/python3", "python3.10");
    torchIn("/usr/local/lib/python3.10/dist-packages");
    torchIn("/home/alice/.local/lib/python3.10/site-packages");
    assertThat(found())
        .isEqualTo("system /usr 3.10 /home/alice/.local/lib/python3.10/site-packages");
    machine.env("PYTHONNOUSERSITE", "1");
    assertThat(found()).endsWith("/usr/local/lib/python3.10/dist-packages");
  }

  @Test
  void venvSeesTheSystemOnlyWhereItIsToldTo() {
    machine.venv("/srv/venv", "3.11");
    torchIn("/usr/lib/python3/dist-packages");
    assertThat(found()).isEqualTo("venv /srv/venv 3.11.9 -");
    machine.file(
        "/srv/venv/pyvenv.cfg",
        "\uFEFFhome = /usr/bin\r\nuv = 0.5\r\ninclude-system-site-packages = true\r\nversion_info = 3.11.2\r\n");
    assertThat(found()).isEqualTo("uv /srv/venv 3.11.2 /usr/lib/python3/dist-packages");
  }

  @Test
  void pthFilesAndPythonpathAddFolders() {
    Venv venv = machine.venv("/srv/venv", "3.11");
    torchIn("/src/pytorch");
    torchIn("/opt/first");
    machine.file(venv.site + "/easy-install.pth", "import sys\n# a comment\n/src/pytorch\n");
    assertThat(found()).endsWith("/src/pytorch");
    machine.env("PYTHONPATH", "/opt/first");
    assertThat(found()).endsWith("/opt/first");
  }

  @Test
  void pyenvShimFollowsTheNearestVersionFile() {
    String root = "/home/alice/.pyenv";
    Stream.of(
            "shims/python",
            "versions/3.9.1/bin/python",
            "versions/3.11.2/bin/python",
            "versions/3.11.10/bin/python")
        .forEach(path -> interpreter(root + "/" + path));
    machine
            .file(root + "/version", "3.9.1\n")
            .env("PATH", root + "/shims:/usr/bin")
            .host
            .workingDirectory =
        "/work/project/src";
    assertThat(found()).startsWith("pyenv " + root + "/versions/3.9.1");
    machine.file("/work/project/.python-version", "3.11\n");
    assertThat(found()).startsWith("pyenv " + root + "/versions/3.11.10");
  }

  @Test
  void condaAndOldVirtualenvAreNamedByFolderOrInterpreter() {
    interpreter("/opt/conda/bin/python3.9");
    machine.link("/opt/conda/bin/python", "python3.9").file("/opt/conda/conda-meta/history", "");
    torchIn("/opt/conda/lib/python3.9/site-packages");
    assertThat(found("--python", "/opt/conda"))
        .isEqualTo("conda /opt/conda 3.9 /opt/conda/lib/python3.9/site-packages");
    interpreter("/home/alice/old/bin/python");
    machine
        .file("/home/alice/old/lib/python2.7/orig-prefix.txt", "/usr")
        .file("/home/alice/old/lib/python2.7/no-global-site-packages.txt", "");
    torchIn("/home/alice/old/lib/python2.7/site-packages");
    assertThat(found("--python", "~/old/bin/python"))
        .isEqualTo("venv /home/alice/old 2.7 /home/alice/old/lib/python2.7/site-packages");
  }

  @Test
  void wrongPathIsBadInput() {
    Run run = machine.run("check", "--python", "/etc");
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains("neither a Python interpreter");
  }

  @Test
  void unreadableEnvironmentIsNotChecked() {
    machine.host.denied.add(
        machine.venv("/srv/venv", "3.11").torch("2.5.1+cu124").site + "/torch/version.py");
    assertThat(machine.check().notChecked()).contains("version.py: permission denied");
  }
}
