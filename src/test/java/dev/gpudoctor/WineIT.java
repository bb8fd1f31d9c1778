package dev.gpudoctor;

import static dev.gpudoctor.testing.WindowsMachine.SYSTEM;
import static dev.gpudoctor.testing.WindowsMachine.toolkitRoot;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.testing.DllLayouts;
import dev.gpudoctor.testing.FakeHost;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Run;
import dev.gpudoctor.testing.ShellWords;
import dev.gpudoctor.testing.WindowsMachine;
import dev.gpudoctor.testing.WindowsMachines;
import dev.gpudoctor.testing.Wine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The jar on a Windows JDK, the launcher, cmd and the DLL loader, all under Wine. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WineIT {
  private static final String DRIVER =
      """
      #include <string.h>
      int cuInit(int flags) { return 0; }
      int cuDriverGetVersion(int *v) { *v = 12020; return 0; }
      int cuDeviceGetCount(int *n) { *n = 1; return 0; }
      int cuDeviceGetName(char *s, int n, int d) { strcpy(s, "NVIDIA GeForce RTX 3060"); return 0; }
      int cuDeviceGetAttribute(int *v, int a, int d) { *v = a == 75 ? 8 : a == 76 ? 6 : 28; return 0; }
      """;

  private Path folder;
  private Wine wine;
  private WindowsMachine machine;

  @BeforeAll
  void installTheDesktop(@TempDir Path temporary) throws IOException {
    folder = temporary;
    wine = new Wine(folder);
    machine = WindowsMachines.desktop(wine.drive());
    machine.file(
        SYSTEM + "\\nvcuda.dll", Files.readAllBytes(wine.mingw().library("nvcuda.dll", DRIVER)));
    // The driver's number must then come from the registry, and the GPU from the driver.
    machine.remove(SYSTEM, "nvidia-smi.exe").host.programs.remove(SYSTEM + "\\nvidia-smi.exe");
    Path module =
        wine.mingw().library("_pywrap_tensorflow_internal.pyd", "int PyInit(void) { return 0; }");
    machine.file(
        machine.site() + "\\tensorflow\\python\\" + module.getFileName(),
        Files.readAllBytes(module));
    machine.env("JAVA_HOME", Wine.outside(wine.tools.resolve("Library/lib/jvm")));
    machine.file(
        WindowsMachines.PYTHON + "\\vcruntime140.dll",
        Files.readAllBytes(wine.tools.resolve("vcruntime140.dll")));
    wine.install(machine);
  }

  @AfterAll
  void stopWine() {
    if (wine != null) {
      wine.close();
    }
  }

  private Run launch(Map<String, String> changes, String... arguments) throws IOException {
    Map<String, String> terminal = new HashMap<>(machine.host.variables);
    terminal.putAll(changes);
    List<String> line =
        new ArrayList<>(
            List.of(SYSTEM + "\\cmd.exe", "/c", Wine.outside(Path.of("gpudoctor.cmd"))));
    line.addAll(List.of(arguments));
    line.addAll(List.of("--timeout", "120"));
    return wine.inTerminal(terminal, line.toArray(String[]::new));
  }

  @Test
  void theWorkingMachineIsQuiet() throws IOException {
    Run run = launch(Map.of(), "check", "--json", "--no-redact");
    Report report = run.report().isQuiet();
    assertThat(run.code()).isZero();
    assertThat(report.gpu("tensorflow")).isEqualTo("works");
    assertThat(report.notChecked()).isEqualTo("[]");
    JsonNode snapshot = report.json().path("snapshot");
    assertThat(snapshot.at("/driver/smi/value/driver").asText()).isEqualTo("537.13");
    assertThat(snapshot.at("/driver/answers/value/0/gpus/0/capability").asText()).isEqualTo("8.6");
    assertThat(snapshot.path("toolkits").findValuesAsText("value"))
        .containsExactly("11.5.61", "11.6.61");
    assertThat(snapshot.at("/windows/visualStudios/0/root").asText())
        .isEqualTo(WindowsMachines.VS_2019);
  }

  @Test
  void theBrokenMachinesReportIsJudgedAlikeOnLinux() throws IOException {
    String bin = toolkitRoot("11.6") + "\\bin";
    Run run =
        launch(
            Map.of(
                "PATH", machine.host.variables.get("PATH").replace(bin + ";", bin + "；C:\\工具;"),
                "CUDA_PATH_V7_5", toolkitRoot("11.5")),
            "check",
            "--json");
    Report report = run.report().hasOnlyError("setting-invalid");
    assertThat(run.code()).isEqualTo(1);
    assertThat(report.warnings()).contains("setting-invalid");
    assertThat(run.out()).doesNotContain("张伟");
    Path file = Files.writeString(folder.resolve("report.json"), run.out());
    JsonNode replayed =
        Run.of(new FakeHost(folder), "", "check", "--json", "--from", file.toString()).json();
    assertThat(replayed.path("findings")).isEqualTo(report.json().path("findings"));
  }

  @Test
  void theSavedPathIsReadFromTheRegistry() throws IOException {
    String bin = toolkitRoot("11.6") + "\\bin";
    wine.run(
        Map.of(),
        "reg",
        "add",
        "HKCU\\Environment",
        "/v",
        "Path",
        "/t",
        "REG_EXPAND_SZ",
        "/d",
        "%CUDA_PATH%\\bin",
        "/f");
    Run run =
        launch(
            Map.of("PATH", machine.host.variables.get("PATH").replace(bin + ";", "")), "--static");
    wine.run(Map.of(), "reg", "delete", "HKCU\\Environment", "/v", "Path", "/f");
    assertThat(run.out())
        .as(run.err())
        .contains("error[setting-invalid]", "since this terminal opened", bin);
  }

  @Test
  void cmdPassesEveryWordAsItWas() throws IOException {
    machine.file(
        "C:\\two words\\log.py",
        "import os, sys; print(os.getenv('ODD NAME', 'unset'), sys.argv[1], sep='\\n', file=open('C:/work/words.txt', 'a'))");
    List<String> program =
        List.of(Wine.outside(wine.tools.resolve("python.exe")), "-S", "C:\\two words\\log.py");
    Function<Command, String> line = ShellWords.writer(Shell.CMD, machine);
    List<String> typed = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (String word : ShellWords.AWKWARD) {
      // Unlike Microsoft's, Wine's cmd expands variables again once the carets are gone.
      String value = word.replace("%PATH%", "%UNSET%");
      typed.add(line.apply(new Command.Assign("ODD NAME", value)));
      typed.add(line.apply(Command.run(program, word)) + " <nul");
      expected.addAll(List.of(value, word));
    }
    typed.add(line.apply(new Command.Prepend("ODD NAME", TargetPath.of("C:\\a & b"))));
    typed.add(line.apply(Command.run(program, "x")) + " <nul");
    typed.add(line.apply(new Command.Assign("ODD NAME", null)));
    typed.add(line.apply(Command.run(program, "y")) + " <nul");
    expected.addAll(List.of("C:\\a & b;wow!", "x", "unset", "y"));
    Path input =
        Files.writeString(folder.resolve("typed.txt"), String.join("\r\n", typed) + "\r\nexit\r\n");
    wine.run(Map.of("INPUT", input.toString()), "cmd");
    assertThat(Files.readAllLines(machine.path("C:\\work\\words.txt")))
        .containsExactlyElementsOf(expected);
  }

  @Test
  void theModelLoadsWhatWindowsPythonLoads() throws IOException {
    DllLayouts layouts = new DllLayouts(wine, Integer.getInteger("layouts", 60));
    List<String> real = layouts.loadedByPython();
    assertThat(layouts.loadedByModel()).containsExactlyElementsOf(real);
    assertThat(real).anyMatch(row -> row.endsWith("fails"));
    assertThat(String.join("\n", real))
        .contains("system32", "\\app\\", "\\app\\bin\\", "\\cwd\\", "\\second\\", "\\capi\\");
  }
}
