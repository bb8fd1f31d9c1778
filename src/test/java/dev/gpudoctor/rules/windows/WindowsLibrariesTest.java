package dev.gpudoctor.rules.windows;

import static dev.gpudoctor.testing.WindowsMachine.HOME;
import static dev.gpudoctor.testing.WindowsMachine.SYSTEM;
import static dev.gpudoctor.testing.WindowsMachine.toolkitRoot;
import static dev.gpudoctor.testing.WindowsMachines.PYTHON;
import static dev.gpudoctor.testing.WindowsMachines.desktop;
import static dev.gpudoctor.testing.WindowsMachines.laptop;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.Pe;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.WindowsMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowsLibrariesTest {
  private static final String BIN_8 = toolkitRoot("8.0") + "\\bin";
  private static final String BIN_11 = toolkitRoot("11.6") + "\\bin";

  @TempDir Path drive;

  private WindowsMachine bare() {
    return new WindowsMachine(drive).gpu("GeForce RTX 3060", "560.94").python(PYTHON, "3.10");
  }

  @Test
  void theLaptopWorks() {
    assertThat(laptop(drive).check().isQuiet().gpu("tensorflow")).isEqualTo("works");
  }

  @Test
  void theDesktopWorksAndLibsNamesEachFile() {
    WindowsMachine machine = desktop(drive);
    assertThat(machine.check().isQuiet().notChecked()).isEqualTo("[]");
    assertThat(machine.run("libs").out())
        .contains(BIN_11 + "\\cudnn_ops_infer64_8.dll", "8.8.1", "v11.5\\bin\\cublas64_11.dll");
  }

  @Test
  void dllLoadFailedBecomesTheNameOfTheMissingDll() {
    WindowsMachine machine =
        laptop(drive).remove(BIN_8, "cudnn*").cudnn(toolkitRoot("8.0"), "7.0.5", "8.0");
    assertThat(machine.check().hasOnlyError("library-missing").first())
        .contains("will not import: cudnn64_6.dll", "cudnn64_7.dll", "DLL load failed");
  }

  @Test
  void renamedDllIsSeenThrough() throws IOException {
    WindowsMachine machine = laptop(drive).remove(BIN_8, "cudnn*").cudnnDlls(BIN_8, "7.0.5", "8.0");
    Files.move(machine.path(BIN_8 + "\\cudnn64_7.dll"), machine.path(BIN_8 + "\\cudnn64_6.dll"));
    assertThat(machine.check().hasOnlyError("library-damaged").first())
        .contains("is really cudnn64_7.dll");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        HOME + "\\Downloads\\cudnn-8.0-windows10-x64-v6.0\\cuda\\bin",
        "C:\\tools\\cuda\\bin",
        "C:\\Program Files\\NVIDIA\\CUDNN\\v6.0\\bin\\12.6\\x64",
        "C:\\Program Files\\NVIDIA GPU Computing Toolkit\\CUDA\\v8.0\\lib\\x64"
      })
  void cudnnUnpackedOffThePathIsFound(String folder) {
    Report report =
        laptop(drive).remove(BIN_8, "cudnn*").cudnnDlls(folder, "6.0.21", "8.0").check();
    assertThat(report.hasOnlyError("library-not-on-path").commands())
        .containsExactly("$env:PATH = ('" + folder + ";' + $env:PATH).TrimEnd(';')");
    assertThat(report.confidence()).isEqualTo("simulated");
  }

  @Test
  void cudnnInTheToolkitThatIsNotOnPath() {
    WindowsMachine machine = desktop(drive).respell(BIN_11 + ";", "").env("CUDA_PATH", null);
    assertThat(machine.check().hasOnlyError("library-not-on-path").first()).contains("cudnn64_8");
  }

  @Test
  void onlyTheFrontDllWasCopied() {
    Report report = desktop(drive).remove(BIN_11, "cudnn_*").check();
    assertThat(report.hasOnlyError("library-missing").first()).contains("cudnn_ops_infer64_8.dll");
  }

  @Test
  void partsOfTwoReleasesAreMixed() {
    Pe older = Pe.dll("cudnn_cnn_infer64_8.dll").variable("cudnn_cnn_infer_version", 0x80100);
    desktop(drive)
        .dll(BIN_11 + "\\cudnn_cnn_infer64_8.dll", older)
        .check()
        .hasOnlyError("cudnn-version-mismatch");
  }

  @Test
  void zlibIsNamedWhenMissingOr32Bit() {
    WindowsMachine machine = desktop(drive).remove(BIN_11, "zlib*");
    assertThat(machine.check().hasOnlyError("library-missing").first())
        .contains("zlibwapi.dll", "error 126", "libzlib-wapi");
    machine.dll(SYSTEM + "\\zlibwapi.dll", Pe.dll("zlibwapi.dll").for32Bits());
    assertThat(machine.check().hasOnlyError("library-missing").first())
        .contains("32-bit", "error 193");
  }

  @Test
  void cudnn89NeedsZlibOnlyWhereItImportsIt() {
    WindowsMachine machine =
        desktop(drive).remove(BIN_11, "zlib*").cudnn(toolkitRoot("11.6"), "8.9.7", "11.8");
    machine.check().isQuiet();
    String part = "cudnn_cnn_infer64_8.dll";
    machine.dll(BIN_11 + "\\" + part, Pe.dll(part).delays("zlibwapi.dll"));
    machine.check().hasOnlyError("library-missing");
  }

  @Test
  void missingOrOldVisualCppRuntime() {
    WindowsMachine machine = desktop(drive).remove(SYSTEM, "msvcp140_1.dll");
    Report report = machine.check().hasOnlyError("library-missing");
    assertThat(report.first()).contains("msvcp140_1.dll");
    assertThat(report.commands())
        .containsExactly("winget install --exact --id Microsoft.VCRedist.2015+.x64");
    machine.dll(SYSTEM + "\\msvcp140_1.dll", Pe.dll("msvcp140_1.dll"));
    machine.dll(SYSTEM + "\\msvcp140.dll", Pe.dll("msvcp140.dll"));
    assertThat(machine.check().hasOnlyError("library-too-old").first()).contains("error 127");
  }

  @ParameterizedTest
  @ValueSource(strings = {SYSTEM, PYTHON, "C:\\work"})
  void strayCudnnBeatsThePath(String folder) {
    Report report = desktop(drive).cudnnDlls(folder, "8.0.5", "11.1").check();
    assertThat(report.hasOnlyError("library-shadowed").commands())
        .hasSize(7)
        .allMatch(command -> command.startsWith("ren ") && command.contains(folder));
  }

  @Test
  void python32Bit() {
    WindowsMachine machine = laptop(drive).dll(PYTHON + "\\python.exe", Pe.dll("p").for32Bits());
    assertThat(machine.check().hasOnlyError("python-unsupported").gpu("tensorflow"))
        .isEqualTo("fails");
  }

  @Test
  void newTensorFlowIsOfferedBothRoutes() {
    WindowsMachine machine = desktop(drive);
    machine.python("C:\\Python310", "3.10").tensorflow2("2.15.0");
    Report report = machine.check();
    assertThat(report.errors()).first().isEqualTo("windows-gpu-unsupported");
    assertThat(report.first()).contains("WSL2", "tensorflow 2.10");
    assertThat(report.commands()).last().asString().contains("tensorflow==2.10");
  }

  @Test
  void jaxIsSentToWsl() {
    WindowsMachine machine = bare().distribution("jax", "0.4.30");
    Report report =
        machine.file(machine.site() + "\\jax\\version.py", "_version = '0.4.30'").check();
    assertThat(report.errors()).first().isEqualTo("windows-gpu-unsupported");
    assertThat(report.commands()).containsExactly("wsl --install");
  }

  @Test
  void torchFromPypiIsCpuOnly() {
    assertThat(bare().torch(false).check().hasOnlyError("cpu-only-build").first())
        .contains("download.pytorch.org/whl/cu");
  }

  @Test
  void torchIgnoresAnOldToolkitAndIsReinstalledWhenItLosesADll() {
    WindowsMachine machine = bare().torch(true).toolkit("11.6").cudnnDlls(BIN_11, "9.0.0", "11.8");
    assertThat(machine.check().errors()).isEmpty();
    machine.remove(machine.site() + "\\torch\\lib", "cublas*");
    assertThat(machine.check().hasOnlyError("library-missing").commands())
        .last()
        .asString()
        .contains("torch==2.5.1");
  }

  @Test
  void python38IgnoresPathSoCupyNeedsCudaPath() {
    WindowsMachine machine = bare().cupy().toolkit("12.4");
    machine.check().isQuiet();
    machine.file("C:\\empty\\readme", "").env("CUDA_PATH", "C:\\empty");
    Report report = machine.check().hasOnlyError("library-not-on-path");
    assertThat(report.first()).contains("Python 3.8 and later ignore it");
    assertThat(report.commands()).containsExactly("$env:CUDA_PATH = '" + toolkitRoot("12.4") + "'");
  }

  @Test
  void venvRunsTheBasesPython() {
    String venv = "C:\\work\\环境";
    WindowsMachine machine =
        desktop(drive)
            .file(
                venv + "\\pyvenv.cfg",
                "home = "
                    + PYTHON
                    + "\r\ninclude-system-site-packages = false\r\nversion = 3.10.11\r\n")
            .dll(venv + "\\Scripts\\python.exe", Pe.dll("launcher"))
            .packagesIn(venv + "\\Lib\\site-packages")
            .torch(true);
    assertThat(machine.check("--python", "环境").isQuiet().json().path("frameworks"))
        .singleElement()
        .satisfies(row -> assertThat(row.path("environment").asText()).isEqualTo(venv));
    assertThat(machine.onPath(venv + "\\Scripts").check().gpu("torch")).isEqualTo("works");
  }

  @Test
  void condaBringsItsOwnCuda() {
    String prefix = "C:\\Miniconda3\\envs\\tf";
    WindowsMachine machine = bare().python(prefix, "3.10").tensorflow2("2.10.1");
    machine
        .file(prefix + "\\conda-meta\\history", "")
        .cudnnDlls(prefix + "\\Library\\bin", "8.1.0", "11.2");
    assertThat(machine.check().hasOnlyError("library-missing").first())
        .contains("cudart64_110.dll");
    for (String name :
        "cudart64_110 cublas64_11 cublasLt64_11 cufft64_10 curand64_10 cusolver64_11 cusparse64_11"
            .split(" ")) {
      machine.dll(prefix + "\\Library\\bin\\" + name + ".dll", Pe.dll(name + ".dll"));
    }
    assertThat(machine.check().isQuiet().gpu("tensorflow")).isEqualTo("works");
  }

  @Test
  void theStoresPythonSearchesNoPath() {
    String family = "PythonSoftwareFoundation.Python.3.10_qbz5n2kfra8p0";
    String aliases = HOME + "\\AppData\\Local\\Microsoft\\WindowsApps";
    WindowsMachine machine =
        desktop(drive).respell(PYTHON, aliases).file(aliases + "\\python.exe", "");
    assertThat(machine.check().json().path("frameworks")).as("the stub is no Python").isEmpty();
    machine
        .file(aliases + "\\" + family + "\\python.exe", "")
        .file(SYSTEM + "\\vcruntime140.dll", Pe.dll("vcruntime140.dll").bytes())
        .packagesIn(
            HOME
                + "\\AppData\\Local\\Packages\\"
                + family
                + "\\LocalCache\\local-packages\\Python310\\site-packages")
        .tensorflow2("2.10.1");
    assertThat(machine.check().hasOnlyError("library-not-on-path").first())
        .contains("Microsoft Store", "os.add_dll_directory");
  }

  @Test
  void pythonThatIsOnlyInTheRegistry() {
    WindowsMachine machine = desktop(drive).respell(PYTHON + ";", "");
    machine.registry("HKCU\\Software\\Python\\PythonCore\\3.10\\InstallPath", "", PYTHON + "\\");
    assertThat(machine.check().gpu("tensorflow")).isEqualTo("works");
  }
}
