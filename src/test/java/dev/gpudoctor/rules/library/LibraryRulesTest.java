package dev.gpudoctor.rules.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.Elf;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Venv;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryRulesTest {
  private static final String TOOLKIT_11 = "/usr/local/cuda-11.8/lib64";
  private FakeMachine machine;
  private Venv venv;

  @BeforeEach
  void workstation(@TempDir Path root) {
    machine = new FakeMachine(root).gpu("GeForce RTX 3090").driver("580.95.05");
    venv = machine.venv("/srv/venv", "3.11");
  }

  @Test
  void everyFrameworkIsQuietOnItsOwnWheels() {
    venv.torch("2.11.0+cu130").jax("0.10.2", "13.0").cupy("14.2.0", "13.0");
    machine
        .toolkit("11.8")
        .toolkit("13.0")
        .cudnn(FakeMachine.SYSTEM_LIBS, "9.14.0", "13.0")
        .env("LD_LIBRARY_PATH", "/usr/local/cuda-13.0/lib64");
    assertThat(machine.check().isQuiet().notChecked()).isEqualTo("[]");
  }

  @Test
  void olderToolkitShadowsTheWheelsNvJitLink() {
    venv.torch("2.5.1+cu124");
    machine.toolkit("12.1").env("LD_LIBRARY_PATH", "/usr/local/cuda-12.1/lib64:/opt/ffmpeg/lib");
    Report report = machine.check().hasOnlyError("library-shadowed");
    assertThat(report.first())
        .contains(
            "will not import",
            "undefined symbol: __nvJitLinkComplete_12_4",
            "entry 1 of LD_LIBRARY_PATH");
    assertThat(report.commands()).containsExactly("export LD_LIBRARY_PATH=/opt/ffmpeg/lib");
    assertThat(report.confidence()).isEqualTo("simulated");
  }

  @Test
  void newerToolkitOnThePathIsHarmless() {
    venv.torch("2.5.1+cu124");
    machine.toolkit("12.6").env("LD_LIBRARY_PATH", "/usr/local/cuda-12.6/lib64").check().isQuiet();
  }

  @Test
  void preloadingProtectsLaterTorchFromThatToolkit() {
    venv.torch("2.10.0+cu128");
    machine.library(
        venv.wheelFolder("cusparseLt", "12") + "/libcusparseLt.so.0",
        Elf.library("libcusparseLt.so.0"));
    machine.toolkit("12.1").env("LD_LIBRARY_PATH", "/usr/local/cuda-12.1/lib64").check().isQuiet();
  }

  @Test
  void cudnnPartsEscapeTheFrameworksRpath() {
    venv.torch("2.11.0+cu130").jax("0.10.2", "13.0");
    machine
        .cudnn(FakeMachine.SYSTEM_LIBS, "9.14.0", "13.0")
        .env("LD_LIBRARY_PATH", FakeMachine.SYSTEM_LIBS);
    Report report = machine.check().hasOnlyError("library-shadowed");
    assertThat(List.of(report.gpu("torch"), report.gpu("jax"))).containsExactly("fails", "works");
    assertThat(report.commands()).containsExactly("unset LD_LIBRARY_PATH");
  }

  @Test
  void removedCudnnWheelLeavesAnOlderSystemCopy() {
    venv.torch("2.11.0+cu130");
    machine.cudnn(FakeMachine.SYSTEM_LIBS, "9.14.0", "13.0").remove(venv.site + "/nvidia/cudnn");
    Report report = machine.check().hasOnlyError("cudnn-version-mismatch");
    assertThat(report.commands())
        .containsExactly(
            "/srv/venv/bin/python -m pip install --force-reinstall --no-deps nvidia-cudnn-cu13==9.19.0.56");
    assertThat(report.confidence()).isEqualTo("predicted");
  }

  @Test
  void onePartOfAnotherReleaseIsAMixture() {
    venv.torch("2.11.0+cu130");
    machine
        .cudnn(FakeMachine.SYSTEM_LIBS, "9.14.0", "13.0")
        .remove(venv.wheelFolder("cudnn", "13") + "/libcudnn_ops.so.9");
    assertThat(machine.check().hasOnlyError("cudnn-version-mismatch").first())
        .contains("SUBLIBRARY_VERSION_MISMATCH", "libcudnn_ops.so.9");
  }

  @Test
  void frameworkOnTheGraphApiDoesNotMindOlderEnginesBesideNewerOps() {
    venv.torch("2.11.0+cu130").jax("0.10.2", "13.0");
    machine
        .cudnn(FakeMachine.SYSTEM_LIBS, "9.14.0", "13.0")
        .remove(venv.wheelFolder("cudnn", "13") + "/libcudnn_graph.so.9");
    Report report = machine.check().hasOnlyError("cudnn-version-mismatch");
    assertThat(List.of(report.gpu("torch"), report.gpu("jax"))).containsExactly("fails", "works");
  }

  @Test
  void cudnnForAnotherCudaFailsWithoutItsCublas() {
    venv.tensorflow("2.13.1");
    machine.toolkit("11.8").cudnn(TOOLKIT_11, "8.9.7", "12.2").env("LD_LIBRARY_PATH", TOOLKIT_11);
    machine.check().hasOnlyError("cudnn-cuda-mismatch");
    machine.toolkit("12.2").env("LD_LIBRARY_PATH", TOOLKIT_11 + ":/usr/local/cuda-12.2/lib64");
    assertThat(machine.check().errors()).isEmpty();
  }

  @Test
  void cutFileKillsEveryFrameworkAndIsOneError() throws IOException {
    venv.torch("2.11.0+cu130").jax("0.10.2", "13.0").cupy("14.2.0", "13.0");
    String file = venv.wheelFolder("cublasLt", "13") + "/libcublasLt.so.13";
    machine.toolkit("13.0").file(file, Arrays.copyOf(Files.readAllBytes(machine.path(file)), 200));
    Report report = machine.check().hasOnlyError("library-damaged");
    assertThat(report.json().path("frameworks").findValuesAsText("gpu"))
        .containsExactly("fails", "fails", "fails");
    assertThat(report.commands())
        .singleElement()
        .asString()
        .contains("--force-reinstall", "nvidia-cublas==13.*");
  }

  @Test
  void toolkitOffThePathIsOneErrorWithOneFix() {
    venv.tensorflow("2.13.1");
    machine.toolkit("11.8").cudnn(TOOLKIT_11, "8.9.4", "11.8");
    assertThat(machine.check().hasOnlyError("library-not-on-path").commands())
        .containsExactly(
            "export LD_LIBRARY_PATH=" + TOOLKIT_11 + "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}");
    machine.env("LD_LIBRARY_PATH", TOOLKIT_11).check().isQuiet();
  }

  @Test
  void anotherMajorIsNamedAndWheelsArePutOnThePath() {
    venv.tensorflow("2.13.1");
    machine.toolkit("12.2").cudnn("/usr/local/cuda-12.2/lib64", "9.1.0", "12.2");
    Report report = machine.check().hasOnlyError("library-missing");
    assertThat(report.first())
        .contains("libcudart.so.11.0", "/usr/local/cuda-12.2/lib64/", "CUDA 11.8, cuDNN 8.6");
    assertThat(String.join("\n", report.commands()))
        .contains(
            "nvidia-cublas-cu11",
            "nvidia-cudnn-cu11>=8.6,<9",
            "export LD_LIBRARY_PATH=" + venv.site + "/nvidia/");
  }

  @Test
  void wheelMissingFromTheRunpathIsOffThePath() {
    venv.tensorflow("2.21.0").wheels("12.5", "9.3.0");
    assertThat(machine.check().hasOnlyError("library-not-on-path").commands())
        .singleElement()
        .asString()
        .contains("nvidia/cusolver/lib");
  }

  @Test
  void runpathGivesWayToTheLibraryPath() {
    venv.tensorflow("2.18.0").wheels("12.5", "9.3.0");
    machine.check().isQuiet();
    machine
        .cudnn("/opt/cudnn/lib", "9.1.0", "12.4")
        .env("LD_LIBRARY_PATH", "/opt/cudnn/lib")
        .check()
        .hasOnlyError("library-shadowed");
  }

  @Test
  void lostLinkIsMadeAgainButNeverAcrossMajors() {
    venv.tensorflow("2.13.1");
    machine.toolkit("11.8").cudnn(TOOLKIT_11, "8.9.4", "11.8").env("LD_LIBRARY_PATH", TOOLKIT_11);
    machine.link(TOOLKIT_11 + "/libcudnn.so.8", "libcudnn.so.8.1.0");
    assertThat(machine.check().hasOnlyError("library-damaged").commands())
        .containsExactly("sudo ln -sfn libcudnn.so.8.9.4 " + TOOLKIT_11 + "/libcudnn.so.8");
    machine
        .remove(TOOLKIT_11 + "/libcudnn.so.8.9.4")
        .cudnn("/opt/nine", "9.1.0", "11.8")
        .link(TOOLKIT_11 + "/libcudnn.so.8", "/opt/nine/libcudnn.so.9");
    Report report = machine.check().hasOnlyError("library-damaged");
    assertThat(report.first()).contains("is really libcudnn.so.9");
    assertThat(report.commands()).isNotEmpty().noneMatch(command -> command.contains("ln "));
  }

  @Test
  void foreignFileIsPassedOver() {
    venv.tensorflow("2.18.0").wheels("12.5", "9.3.0");
    machine
        .library("/opt/arm/libcublas.so.12", Elf.library("libcublas.so.12").forArm())
        .env("LD_LIBRARY_PATH", "/opt/arm")
        .check()
        .isQuiet();
  }

  @Test
  void libraryBelowTheFrameworksOwnMinimumIsTooOld() {
    venv.jax("0.4.35", "12.3");
    machine
        .toolkit("12.0")
        .cudnn(FakeMachine.SYSTEM_LIBS, "9.1.1", "12.0")
        .env("LD_LIBRARY_PATH", "/usr/local/cuda-12.0/lib64");
    machine.check().hasOnlyError("library-too-old");
    machine.env("JAX_SKIP_CUDA_CONSTRAINTS_CHECK", "1");
    assertThat(machine.check().first()).contains("libcudart.so.12").doesNotContain("libcublas");
  }

  @Test
  void libraryThatOnlySomeWorkNeedsIsAWarning() {
    venv.cupy("14.2.0", "12.8").wheels("12.8", null);
    Report report = machine.remove(venv.wheelFolder("cufft", "12")).check();
    assertThat(report.warnings()).containsExactly("library-missing");
    assertThat(report.gpu("cupy")).isEqualTo("works");
  }

  @Test
  void wheelsThatNeedACallLeaveTheVerdictOpen() {
    venv.onnxruntime("1.22.0", "12.8").wheels("12.8", "9.8.0");
    Report report = machine.check();
    assertThat(report.warnings()).containsExactly("library-not-on-path");
    assertThat(report.gpu("onnxruntime")).isEqualTo("unknown");
  }

  @Test
  void deadFolderOnThePathIsNotAPass() {
    venv.tensorflow("2.18.0").wheels("12.5", "9.3.0");
    machine.env("LD_LIBRARY_PATH", "/mnt/nfs/lib").host.dead.add("/mnt/nfs");
    Report report = machine.check("--timeout", "1.5");
    report.hasOnlyError("check-incomplete");
    assertThat(report.gpu("tensorflow")).isEqualTo("unknown");
    assertThat(report.notChecked()).contains("/mnt/nfs/lib");
  }
}
