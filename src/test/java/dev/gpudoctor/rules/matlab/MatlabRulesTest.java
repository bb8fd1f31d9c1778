package dev.gpudoctor.rules.matlab;

import static dev.gpudoctor.testing.WindowsMachine.toolkitRoot;
import static dev.gpudoctor.testing.WindowsMachines.MATCONVNET;
import static dev.gpudoctor.testing.WindowsMachines.matlab;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.matrix.MatlabRelease;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Pe;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Run;
import dev.gpudoctor.testing.WindowsMachine;
import dev.gpudoctor.testing.WindowsMachines;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MatlabRulesTest {
  private static final String CUDA = toolkitRoot("8.0");
  private static final String MEX = MATCONVNET + "\\matlab\\mex\\vl_nnconv.mexw64";

  @TempDir Path drive;

  private static Report check(WindowsMachine machine) {
    return machine.check("--matconvnet", MATCONVNET);
  }

  @Test
  void printsTheCallWithLogicals() {
    WindowsMachine machine = matlab(drive);
    assertThat(check(machine).hasNoFault().gpu("matconvnet")).isEqualTo("unknown");
    assertThat(machine.run("--matconvnet", MATCONVNET).out())
        .contains(
            "1.0-beta25",
            "none is compiled yet",
            "cd('C:\\work\\Li''s matconvnet-1.0-beta25'); addpath matlab; "
                + "vl_compilenn('enableGpu', true, 'cudaRoot', '"
                + CUDA
                + "', 'cudaMethod', 'nvcc', "
                + "'enableCudnn', true, 'cudnnRoot', '"
                + CUDA
                + "')");
  }

  @Test
  void cudnn8IsRefusedUnlessALocalOneServes() {
    WindowsMachine machine =
        matlab(drive).remove(CUDA + "\\bin", "cudnn*").cudnn(CUDA, "8.0.5", "8.0");
    Report report = check(machine);
    assertThat(report.warnings()).containsExactly("cudnn-version-mismatch");
    assertThat(report.first()).contains("vl_compilenn").doesNotContain("enableCudnn");
    machine.cudnn(MATCONVNET + "\\local\\cudnn", "7.0.5", "8.0");
    assertThat(check(machine).hasNoFault().notChecked()).contains("local\\\\cudnn')");
  }

  @Test
  void onlyANewerVisualStudio() {
    WindowsMachine machine =
        matlab(drive).remove(WindowsMachines.VS_2015 + "\\VC\\bin\\amd64", "*");
    machine.visualStudio("C:\\VS", "16.11.1.2", "14.29.30133");
    assertThat(check(machine).hasOnlyError("compiler-unsupported").gpu("matconvnet"))
        .isEqualTo("fails");
  }

  @Test
  void compiledFilesAreJudgedByWhatTheyLink() {
    WindowsMachine machine =
        matlab(drive).dll(MEX, Pe.dll("mex").needs("cudart64_80.dll", "cudnn64_7.dll"));
    assertThat(check(machine).hasNoFault().notChecked()).isEqualTo("[]");
    check(machine.remove(CUDA + "\\bin", "cudnn*")).hasOnlyError("library-missing");
    assertThat(check(machine.dll(MEX, Pe.dll("mex"))).hasOnlyError("cpu-only-build").first())
        .contains("vl_compilenn('enableGpu', true");
  }

  @Test
  void theReleaseIsJudgedAgainstTheGpuAndTheDriver() {
    WindowsMachine machine = matlab(drive).gpu("GeForce RTX 3060", "537.13");
    assertThat(check(machine).warnings()).contains("gpu-too-new");
    machine.gpu("GeForce GTX 950M", "385.41");
    machine.file("C:\\Program Files\\MATLAB\\R2017a\\VersionInfo.xml", "<release>R2019b</release>");
    assertThat(check(machine).hasOnlyError("driver-too-old").first()).contains("R2019b");
  }

  @Test
  void anotherFolderIsBadInput() {
    Run run = matlab(drive).run("check", "--matconvnet", "C:\\Windows");
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains("vl_compilenn.m");
  }

  @Test
  void onLinuxTheHomeFolderIsAskedFor() {
    FakeMachine machine = new FakeMachine(drive).gpu("GeForce GTX 1080").driver("470.256.02");
    machine
        .file("/usr/local/MATLAB/R2019b/bin/matlab", "")
        .file(FakeMachine.HOME + "/matconvnet/matlab/vl_compilenn.m", "");
    machine.check().hasOnlyError("toolkit-incomplete");
    assertThat(machine.toolkit("10.1").run("check", "-v").out())
        .contains(
            "cd([getenv('HOME') '/matconvnet'])",
            "'cudaRoot', '/usr/local/cuda-10.1'",
            "-largeArrayDims");
  }

  @Test
  void everyRowCitesAKnownSource() {
    Matrix matrix = Matrix.embedded();
    assertThat(MatlabRelease.all(matrix))
        .isNotEmpty()
        .allSatisfy(
            row ->
                assertThat(matrix.index().sources().keySet()).containsAll(row.basis().sources()));
  }
}
