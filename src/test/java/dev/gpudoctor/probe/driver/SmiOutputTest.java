package dev.gpudoctor.probe.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.version.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real output of drivers 331 to 610, where the shared specimens are beside this checkout. */
class SmiOutputTest {
  private static DriverFacts.Smi specimen(String name) throws IOException {
    Path file = Path.of("../shared/specimens/nvidia-smi-" + name);
    assumeTrue(Files.exists(file), "the shared specimens are not beside this checkout");
    return SmiOutput.parse(Files.readString(file));
  }

  @ParameterizedTest
  @CsvSource({
    "331.62-linux-gtx680.txt, 331.62, , 2, GeForce GTX 680",
    "340.108-linux-8400m.txt, 340.108, , 1, GeForce 8400M GS",
    "451.48-windows-truncated-name.txt, 451.48, 11.0, 1, GeForce GTX 108...",
    "531.68-wsl-gtx1650.txt, 531.68, 12.1, 1, NVIDIA GeForce GTX 1650",
    "540.3.0-jetson-driver-na.txt, , 12.2, 1, Orin (nvgpu)",
    "546.80-wsl-cuda-version-err.txt, 546.80, , 1, NVIDIA GeForce RTX 3060 ...",
    "555.99-windows-driver-model-header.txt, 555.99, 12.5, 1, NVIDIA GeForce RTX 4050 ...",
    "570.148.08-linux-a100-mig.txt, 570.148.08, 12.8, 1, NVIDIA A100 80GB PCIe",
    "610.43.02-linux-b200-kmd-header.txt, 610.43.02, 13.3, 2, NVIDIA B200",
    "query-gpu-570-two-gpus.csv, 570.86.15, , 2, NVIDIA TITAN V",
    "query-gpu-580-h200.csv, 580.178.04, , 1, NVIDIA H200"
  })
  void readsTheDriverAndItsGpus(String name, String driver, String cuda, int count, String first)
      throws IOException {
    DriverFacts.Smi smi = specimen(name);
    assertThat(smi.driver()).isEqualTo(Version.parse(driver));
    assertThat(smi.cuda()).isEqualTo(Version.parse(cuda));
    assertThat(smi.gpus()).hasSize(count).first().extracting(Gpu::name).isEqualTo(first);
    assertThat(smi.failure()).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cannot-communicate",
        "wsl-driver-not-loaded",
        "version-mismatch-old",
        "version-mismatch-570",
        "nvml-unknown-error",
        "access-blocked",
        "device-handle-2015",
        "device-handle-2026",
        "no-libnvidia-ml"
      })
  void complaintIsAFailureWithNoGpus(String name) throws IOException {
    DriverFacts.Smi smi = specimen("failure-" + name + ".txt");
    assertThat(smi.failure()).isNotBlank();
    assertThat(smi.gpus()).isEmpty();
  }

  @Test
  void cellsWithoutAValueAreUnknown() {
    DriverFacts.Smi smi =
        SmiOutput.parse(
            "name, compute_cap, memory.total [MiB], driver_version\r\nSome GPU, [N/A], [Not Supported], 470.1\r\n");
    assertThat(smi.gpus()).containsExactly(Gpu.named("Some GPU", null));
  }
}
