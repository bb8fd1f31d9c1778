package dev.gpudoctor.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyTest {
  private static StandIns machine;

  @BeforeAll
  static void build(@TempDir Path root) throws IOException {
    machine = new StandIns(root);
  }

  private static List<String> statuses(Run run) {
    List<String> rows = new ArrayList<>();
    for (JsonNode row : run.json().path("measurements")) {
      rows.add(
          row.path("gpu") + " " + row.path("layer").asText() + " " + row.path("status").asText());
    }
    return rows;
  }

  @Test
  void soundLibrariesPassOnEachGpuAndBetweenThem() {
    Run run = machine.verify("--json", "GPUS=2");
    assertThat(run.report().isQuiet().notChecked()).doesNotContain("kernel", "cuBLAS", "cuDNN");
    assertThat(run.code()).isZero();
    assertThat(statuses(run))
        .hasSize(13)
        .allMatch(row -> row.endsWith("passed"))
        .contains("1 cudnn passed", "1 nvcc passed");
    assertThat(run.json().findValue("toPeerGBps").asDouble()).isPositive();
    assertThat(run.json().findValue("gflops").asDouble()).isPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "cuMemAlloc_v2:2, driver error, gpu-memory-exhausted, CUDA_ERROR_OUT_OF_MEMORY (2)",
    "cuLaunchKernel:wrong, kernel wrong, wrong-result, GPU against CPU",
    "cuMemcpyDtoD_v2:wrong, bandwidth wrong, wrong-result, [16777215]",
    "cublasSgemm_v2:wrong, cublas wrong, wrong-result, [77]",
    "cudnnConvolutionForward:wrong, cudnn wrong, wrong-result, NaN",
    "cudnnCreate:1001, cudnn error, layer-failed, cudnnCreate: CUDNN_STATUS_STANDIN (1001)",
    "cublasCreate_v2:bus, cublas crashed, layer-crashed, SIGBUS",
    "cuModuleLoadData:abort, kernel crashed, layer-crashed, SIGABRT (stand-in: cannot go on)",
    "cublasCreate_v2:segv, cublas crashed, layer-crashed, matrix product"
  })
  void aFaultIsPinnedOnItsLayer(String fault, String row, String id, String words) {
    Run run = machine.verify("--json", "--quick", "FAULT=" + fault);
    assertThat(run.code()).isEqualTo(1);
    assertThat(run.report().hasOnlyError(id).first()).contains(words);
    String others = row.startsWith("driver") ? "skipped" : "passed";
    assertThat(statuses(run))
        .hasSize(5)
        .filteredOn(each -> !each.endsWith(others))
        .containsExactly("0 " + row);
  }

  @Test
  void aHangEndsAtTheDeadlineAndTheNextLayerRuns() {
    Run run =
        machine.verify("--quick", "-v", "--timeout", "4", "FAULT=cublasCreate_v2:hang", "LANES=4");
    assertThat(run.out())
        .contains(
            "error[layer-hung]: cuBLAS",
            "no answer in 4 s",
            "note[pcie-link-narrow]",
            "4 of the card's 16")
        .containsPattern("ok +cuDNN +convolution");
  }

  @Test
  void aDriverErrorIsFoldedUnderItsStaticCause() {
    Report report = machine.verify("--json", "--quick", "FAULT=cuInit:802").report();
    assertThat(report.hasOnlyError("fabric-manager-missing").json().path("findings").toString())
        .contains("layer-failed", "cuInit: CUDA_ERROR_STANDIN (802)");
  }

  @ParameterizedTest
  @CsvSource({"7, 7605", "8, 8907"})
  void olderCudnnsPass(int major, int version, @TempDir Path root) throws IOException {
    StandIns older = new StandIns(root);
    Files.delete(root.resolve("lib/libcudnn.so.9"));
    older.library("lib/libcudnn.so." + major, "-DCUDNN=" + version);
    Run run = older.verify("--json", "--quick");
    assumeTrue(!run.out().contains("libcudnn.so.9"), "this machine has a newer cuDNN of its own");
    assertThat(run.json().findValue("cudnnVersion").asInt()).isEqualTo(version);
  }

  @Test
  void aCompilerErrorShowsItsFirstLine() {
    Run run =
        machine.verify("--json", "GPUS=2", "--gpu", "1", "NVCC_SAYS=fatal error: cuda_runtime.h");
    assertThat(run.report().hasOnlyError("layer-failed").first())
        .contains("cuda_runtime.h")
        .doesNotContain("detected");
    assertThat(statuses(run)).hasSize(6).allMatch(row -> row.startsWith("1 "));
  }

  @Test
  void anInterruptLeavesNoProcess() throws Exception {
    Path note = machine.root.resolve("hung");
    Process doctor =
        machine.builder("--quick", "FAULT=cuLaunchKernel:hang", "HUNG=" + note).start();
    try {
      while (doctor.isAlive() && note.toFile().length() == 0) {
        Thread.sleep(20);
      }
      ProcessHandle child = ProcessHandle.of(Long.parseLong(Files.readString(note))).orElseThrow();
      doctor.toHandle().destroy();
      assertThat(doctor.getInputStream().readAllBytes()).isEmpty();
      assertThat(doctor.waitFor(20, TimeUnit.SECONDS)).isTrue();
      assertThat(child.isAlive()).isFalse();
    } finally {
      doctor.destroyForcibly();
    }
  }

  @Test
  void aFrameworkThatFallsBackFailsAndItsOwnFilesAreTested() throws IOException {
    machine.library("other/libcublas.so.13", "-DCUBLAS");
    String venv =
        machine.venvWithTorch(
            "quiet",
            """
            ctypes.CDLL('other/libcublas.so.13')
            class cuda:
                is_available = staticmethod(lambda: False)
            """);
    Run run = machine.verify("--json", "--python", venv);
    Report report = run.report().hasOnlyError("cpu-fallback");
    assertThat(report.gpu("torch")).isEqualTo("fails");
    assertThat(report.notes()).contains("library-mispredicted");
    assertThat(run.json().path("measurements").findValuesAsText("file"))
        .contains(machine.root + "/other/libcublas.so.13")
        .doesNotContain(machine.root + "/lib/libcublas.so.13");
  }

  @Test
  void aFrameworkCrashIsFoldedUnderTheLayerThatBreaks() throws IOException {
    String venv = machine.venvWithTorch("crashing", "os.kill(os.getpid(), signal.SIGBUS)");
    Run run = machine.verify("--json", "--python", venv, "FAULT=cublasSgemm_v2:13");
    assertThat(run.report().hasOnlyError("layer-failed").json().path("findings").toString())
        .contains("layer-crashed", "crashed in the import", "SIGBUS");
  }

  @Test
  void optionsThatCannotApplyAreRefused(@TempDir Path root) {
    FakeMachine one = new FakeMachine(root).gpu("GeForce RTX 3090").driver("580.95.05");
    for (String option : List.of("--gpu=1", "--gpu=-1", "--static", "--from=x.json")) {
      Run run = one.run("verify", option);
      assertThat(run.code()).isEqualTo(2);
      assertThat(run.err()).contains(option.split("=", -1)[0]);
    }
  }

  @Test
  void aRedactedReportQuotesOnlyWhatItRecognises() throws IOException {
    String venv =
        machine.venvWithTorch(
            "private",
            "raise RuntimeError('zqzq CUDA error: no kernel image is available for execution on the device zqzq')");
    ProcessBuilder builder = machine.builder("--json", "--python", venv);
    Run run =
        Run.process(
            machine.root,
            builder.environment(),
            builder.command().stream()
                .filter(word -> !word.equals("--no-redact"))
                .toArray(String[]::new));
    assertThat(run.out())
        .contains("RuntimeError", "no kernel image is available")
        .doesNotContain("zqzq");
  }
}
