package dev.gpudoctor.rules.windows;

import static dev.gpudoctor.testing.WindowsMachine.HOME;
import static dev.gpudoctor.testing.WindowsMachine.SYSTEM;
import static dev.gpudoctor.testing.WindowsMachine.toolkitRoot;
import static dev.gpudoctor.testing.WindowsMachines.desktop;
import static dev.gpudoctor.testing.WindowsMachines.laptop;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.testing.FakeHost;
import dev.gpudoctor.testing.Pe;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Run;
import dev.gpudoctor.testing.WindowsMachine;
import dev.gpudoctor.testing.WindowsMachines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsSettingsTest {
  private static final String CUDA_8 = toolkitRoot("8.0");
  private static final String CUDA_11 = toolkitRoot("11.6");

  @TempDir Path drive;

  private static Report warnsOnly(WindowsMachine machine, String id) {
    Report report = machine.check();
    assertThat(report.errors()).isEmpty();
    assertThat(report.warnings()).containsExactly(id);
    return report;
  }

  @Test
  void cudaPathAndPathSelectDifferentToolkits() {
    Report report =
        warnsOnly(desktop(drive).env("CUDA_PATH", toolkitRoot("11.5")), "toolkit-mismatch");
    assertThat(report.commands()).containsExactly("$env:CUDA_PATH = '" + CUDA_11 + "'");
    assertThat(report.confidence()).isEqualTo("simulated");
  }

  @Test
  void numberedVariablePointsAtAnotherRelease() {
    assertThat(warnsOnly(laptop(drive).env("CUDA_PATH_V7_5", CUDA_8), "setting-invalid").commands())
        .containsExactly("$env:CUDA_PATH_V7_5 = $null");
  }

  @Test
  void variableTypedWithASpace() {
    WindowsMachine machine = laptop(drive).env("CUDA_PATH", null).env("CUDA PATH", CUDA_8);
    assertThat(warnsOnly(machine, "setting-invalid").commands())
        .containsExactly("$env:CUDA_PATH = '" + CUDA_8 + "'", "${env:CUDA PATH} = $null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s\\bin", "\"%s\"", "%s;C:\\tools", "C:\\gone"})
  void cudaPathThatIsNoToolkitsRoot(String form) {
    WindowsMachine machine = laptop(drive).env("CUDA_PATH", form.formatted(CUDA_8));
    assertThat(warnsOnly(machine, "setting-invalid").commands())
        .containsExactly("$env:CUDA_PATH = '" + CUDA_8 + "'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"C:\\tools；%s\\bin", "%s\\bin；", "\"%s\\bin\"", "%%CUDA_PATH%%\\bin", " %s\\bin"})
  void mistypedEntryIsTheCauseOfTheMissingDlls(String form) throws IOException {
    WindowsMachine machine = laptop(drive).respell(CUDA_8 + "\\bin", form.formatted(CUDA_8));
    Report report = machine.check().hasOnlyError("setting-invalid");
    assertThat(report.confidence()).isEqualTo("simulated");
    assertThat(report.commands()).singleElement().asString().contains(";" + CUDA_8 + "\\bin;");
    assertReplaysOnLinux(machine);
  }

  /** Through a redacted report, judged by a host that is not Windows. */
  private void assertReplaysOnLinux(WindowsMachine machine) throws IOException {
    Run live = machine.run("check", "--json");
    assertThat(live.out()).doesNotContain("张伟");
    Path file = Files.writeString(drive.resolve("report.json"), live.out());
    JsonNode replayed =
        Run.of(new FakeHost(drive), "", "check", "--json", "--from", file.toString()).json();
    assertThat(replayed.path("findings")).isEqualTo(live.json().path("findings"));
    assertThat(replayed.path("frameworks")).isEqualTo(live.json().path("frameworks"));
  }

  @Test
  void otherSoftwaresEntriesAreLeftAlone() throws IOException {
    WindowsMachine machine =
        desktop(drive)
            .onPath("%JAVA_HOME%\\bin;\"C:\\Program Files\\Git\";;" + HOME + "\\bin")
            .registry("HKCU\\Environment", "Path", "C:\\new\\editor;%SystemRoot%\\System32");
    machine.check().isQuiet();
    assertReplaysOnLinux(machine);
  }

  @Test
  void pathChangedSinceTheTerminalOpened() {
    WindowsMachine machine =
        laptop(drive)
            .remove(CUDA_8 + "\\bin", "cudnn*")
            .cudnnDlls("C:\\深度学习\\bin", "6.0.21", "8.0")
            .registry("HKCU\\Environment", "DL", "C:\\深度学习")
            .registry("HKCU\\Environment", "Path", "%DL%\\bin");
    Report report = machine.check().hasOnlyError("setting-invalid");
    assertThat(report.first()).contains("since this terminal opened").doesNotContain("setx");
    assertThat(report.confidence()).isEqualTo("simulated");
  }

  @Test
  void toolkitOnlyInTheRegistryWithCuda13sLayout() {
    WindowsMachine machine = new WindowsMachine(drive).gpu("GeForce RTX 3060", "581.15");
    machine
        .file("C:\\gpu\\sdk\\version.json", "{\"cuda\": {\"version\": \"13.0.1\"}}")
        .dll("C:\\gpu\\sdk\\bin\\x64\\cudart64_13.dll", Pe.dll("cudart64_13.dll"))
        .registry(
            "HKLM\\SOFTWARE\\NVIDIA Corporation\\GPU Computing Toolkit\\CUDA\\v13.0",
            "InstallDir",
            "C:\\gpu\\sdk");
    JsonNode snapshot = machine.check().isQuiet().json().path("snapshot");
    assertThat(snapshot.at("/toolkits/0/version").asText()).isEqualTo("13.0.1");
    assertThat(snapshot.at("/libraries/binaries").has("C:\\gpu\\sdk\\bin\\x64\\cudart64_13.dll"))
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({"lib\\x64,cudnn.lib", "include,cudnn_version.h", "include,cudnn.h"})
  void cudnnCopiedInPart(String folder, String name) {
    WindowsMachine machine = desktop(drive).remove(CUDA_11 + "\\" + folder, name);
    assertThat(warnsOnly(machine, "toolkit-incomplete").first()).contains(name);
  }

  @Test
  void theDllsAloneServeAFramework() {
    desktop(drive)
        .remove(CUDA_11 + "\\include", "*")
        .remove(CUDA_11 + "\\lib\\x64", "*")
        .check()
        .isQuiet();
  }

  @Test
  void importLibraryOfAnotherCudnn() {
    warnsOnly(
        desktop(drive).file(CUDA_11 + "\\lib\\x64\\cudnn.lib", "cudnn64_7.dll"),
        "cudnn-version-mismatch");
  }

  @Test
  void cudnnForAnotherCudaInTheIdleToolkit() {
    warnsOnly(desktop(drive).cudnn(toolkitRoot("11.5"), "8.8.1", "12.0"), "cudnn-cuda-mismatch");
  }

  @Test
  void msbuildLacksTheIntegrationFiles() {
    WindowsMachine machine = desktop(drive).remove(WindowsMachines.VS_2019_TARGETS, "*.targets");
    assertThat(warnsOnly(machine, "vs-integration-missing").commands())
        .containsExactly(
            "xcopy '%s\\extras\\visual_studio_integration\\MSBuildExtensions' '%s' /i /y"
                .formatted(CUDA_11, WindowsMachines.VS_2019_TARGETS));
  }

  @Test
  void visualStudioWithoutCppOrTooNew() {
    WindowsMachine machine = laptop(drive).visualStudio("C:\\VS", "17.9.1.2", null);
    assertThat(warnsOnly(machine, "compiler-unsupported").first())
        .contains("without its C++ tools");
    machine.visualStudio("C:\\VS", "17.9.1.2", "14.39.33519");
    assertThat(warnsOnly(machine, "compiler-unsupported").first()).contains("1939");
  }

  @Test
  void theCompilerOnPathIsTheOneJudged() {
    WindowsMachine machine = desktop(drive).visualStudio("C:\\VS", "18.0.1.2", "14.50.35717");
    machine.check().isQuiet();
    warnsOnly(
        machine.onPath("C:\\VS\\VC\\Tools\\MSVC\\14.50.35717\\bin\\Hostx64\\x64"),
        "compiler-unsupported");
  }

  @Test
  void theAdapterTellsTheDriverWhenNvidiaSmiCannot() {
    WindowsMachine machine =
        desktop(drive).gpu("GeForce GTX 950M", "441.08").remove(SYSTEM, "nvidia-smi.exe");
    assertThat(machine.check("--static").hasOnlyError("driver-too-old").first()).contains("441.08");
    machine.program(
        "C:\\Program Files\\NVIDIA Corporation\\NVSMI\\nvidia-smi.exe",
        "name, driver_version\r\nGeForce GTX 950M, 442.19\r\n");
    assertThat(machine.check("--static").first()).contains("442.19");
  }

  @Test
  void noCardThenNoDriverThenADisabledCard() {
    WindowsMachine machine = new WindowsMachine(drive);
    String device = "HKLM\\SYSTEM\\CurrentControlSet\\Enum\\PCI\\VEN_10DE&DEV_139A&SUBSYS_0\\4&1";
    machine
        .registry(device, "HardwareID", "PCI\\VEN_10DE&DEV_139A&CC_0403")
        .check()
        .hasOnlyError("gpu-missing");
    machine.registry(device, "HardwareID", "PCI\\VEN_10DE&DEV_139A&CC_0302");
    assertThat(machine.check().hasOnlyError("driver-missing").first()).contains("GeForce GTX 950");
    machine
        .gpu("GeForce GTX 950M", "385.41")
        .remove(SYSTEM, "nvidia-smi.exe")
        .answers("result=100");
    assertThat(machine.check().hasOnlyError("driver-not-loaded").first())
        .contains("Device Manager");
  }
}
