package dev.gpudoctor.rules.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.testing.Elf;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Venv;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolkitRulesTest {
  private static final String CUDA = "/usr/local/cuda-11.8";

  @TempDir Path root;
  private FakeMachine machine;

  @BeforeEach
  void working() {
    machine =
        LinuxSystem.working(root, "GeForce RTX 4060 Laptop GPU", "535.104.05")
            .toolkit("11.8")
            .link("/usr/local/cuda", "cuda-11.8");
  }

  @Test
  void aLaptopInstalledByNvidiasGuideIsHealthy() {
    LinuxSystem.gcc(machine, "11.4.0")
        .cudnn(FakeMachine.SYSTEM_LIBS, "8.9.4", "11.8")
        .env("PATH", CUDA + "/bin:/usr/bin")
        .env("LD_LIBRARY_PATH", CUDA + "/lib64")
        .venv("/home/alice/tf", "3.10")
        .tensorflow("2.14.0");
    assertThat(machine.check().isQuiet().notChecked()).isEqualTo("[]");
    assertThat(machine.run().out())
        .contains("RTX 4060 Laptop", "535.104.05", "11.8", "8.9.4", "runs on the GPU");
  }

  @ParameterizedTest
  @CsvSource({"1.1.0, 2.7, 8.0, 5.1.10", "1.13.2, 3.6, 10.0, 7.6.5"})
  void anOldTensorFlowOffAndThenOnTheLibraryPath(
      String version, String python, String cuda, String cudnn) {
    String libraries = "/usr/local/cuda-" + cuda + "/lib64";
    FakeMachine old =
        LinuxSystem.working(root.resolve("old"), "GeForce GTX 1080 Ti", "418.87")
            .toolkit(cuda)
            .cudnn(libraries, cudnn, cuda);
    old.venv("/home/alice/tf", python).tensorflow(version);
    assertThat(old.check().hasOnlyError("library-not-on-path").commands().get(0))
        .startsWith("export LD_LIBRARY_PATH=" + libraries);
    old.env("LD_LIBRARY_PATH", libraries).check().isQuiet();
  }

  @Test
  void aRefusedCompilerIsReplacedByAnInstalledOne() {
    assertThat(LinuxSystem.gcc(machine, "13.2.0").check().commands())
        .containsExactly(
            "sudo apt-get install g++-11", "export NVCC_PREPEND_FLAGS='-ccbin /usr/bin/g++-11'");
    Report report =
        machine.program("/usr/bin/g++-10", unused -> Fact.of("g++-10 (Ubuntu) 10.5.0")).check();
    assertThat(report.warnings()).containsExactly("compiler-unsupported");
    assertThat(report.confidence()).isEqualTo("simulated");
    machine.env("NVCC_PREPEND_FLAGS", "-ccbin /usr/bin/g++-10").check().isQuiet();
  }

  @Test
  void theHeaderOutranksTheMatrixAndTheMatrixServesWhereItIsUnreadable() {
    String header = CUDA + "/include/crt/host_config.h";
    LinuxSystem.gcc(machine, "13.2.0")
        .file(
            header,
            "#if __GNUC__ > 13\n\n#error -- unsupported GNU version! gcc versions later than 11\n")
        .check()
        .isQuiet();
    machine
        .file(header, "#if __GNUC__ > 11\n//#error -- unsupported GNU version!\n")
        .check()
        .isQuiet();
    machine.host.denied.add(header);
    assertThat(machine.check().warnings()).containsExactly("compiler-unsupported");
  }

  @Test
  void aGpuThatNvccCannotTarget() {
    machine.toolkit("11.2").link("/usr/local/cuda", "cuda-11.2");
    assertThat(machine.check().warnings()).containsExactly("gpu-too-new");
    assertThat(machine.check().commands()).containsExactly("gpudoctor use 11.8");
  }

  @Test
  void twoToolkitsMatterOnlyWhenBothAreSelected() {
    machine.toolkit("12.2").env("PATH", CUDA + "/bin:/usr/bin").check().isQuiet();
    assertThat(machine.env("CUDA_HOME", "/usr/local/cuda-12.2").check().warnings())
        .containsExactly("toolkit-mismatch");
  }

  @Test
  void anotherMajorThanTheFrameworksMattersOnlyToBuilds() {
    Venv venv = machine.venv("/srv/venv", "3.11").torch("2.5.1+cu124");
    assertThat(machine.check().isQuiet().notes()).contains("toolkit-mismatch");
    Report report = machine.file(venv.site + "/ninja/__init__.py", "").check();
    assertThat(report.warnings()).containsExactly("toolkit-mismatch");
    assertThat(report.commands()).contains("sudo apt-get install cuda-toolkit-12-4");
  }

  @Test
  void libdeviceWhereXlaDoesNotLook() {
    Venv venv =
        machine
            .toolkit("12.2")
            .remove("/usr/local/cuda")
            .venv("/srv/venv", "3.11")
            .tensorflow("2.19.0")
            .wheels("12.8", "9.10.2");
    machine.check().isQuiet();
    Report report = machine.remove(venv.site + "/nvidia/cuda_nvcc").check();
    assertThat(report.warnings()).containsExactly("toolkit-incomplete");
    assertThat(report.commands())
        .containsExactly("export XLA_FLAGS=--xla_gpu_cuda_data_dir=/usr/local/cuda-12.2");
    machine.env("XLA_FLAGS", "--xla_gpu_cuda_data_dir=/usr/local/cuda-12.2").check().isQuiet();
    assertThat(machine.env("XLA_FLAGS", "--xla_gpu_cuda_data_dir=/gone").check().warnings())
        .contains("setting-invalid");
  }

  @Test
  void xlaToolsComeFromTheManagerThatInstalledTheFramework() {
    Venv venv = machine.remove("/usr/local").venv("/srv/env", "3.11");
    venv.tensorflow("2.19.0").wheels("12.8", "9.10.2");
    assertThat(machine.remove(venv.site + "/nvidia/cuda_nvcc").check().commands())
        .containsExactly(
            "/srv/env/bin/python -m pip install --force-reinstall --no-deps nvidia-cuda-nvcc-cu12");
    machine.file(
        "/srv/env/conda-meta/tensorflow-base-2.19.0-cuda128py311_0.json",
        "{\"depends\": [\"cuda-version >=12.8,<13\"]}");
    assertThat(machine.check().commands())
        .containsExactly("conda install -y -p /srv/env -c conda-forge cuda-nvcc-tools=12");
  }

  @Test
  void cuptiInItsOwnFolderIsANote() {
    machine
        .cudnn(CUDA + "/lib64", "8.9.4", "11.8")
        .env("LD_LIBRARY_PATH", CUDA + "/lib64")
        .venv("/srv/venv", "3.10")
        .tensorflow("2.14.0");
    assertThat(machine.check().notes()).isEmpty();
    machine
        .remove(CUDA + "/lib64/libcupti.so.11.8")
        .library(CUDA + "/extras/CUPTI/lib64/libcupti.so.11.8", Elf.library("libcupti.so.11.8"));
    assertThat(machine.check().isQuiet().first()).contains("toolkit-incomplete", "extras/CUPTI");
  }
}
