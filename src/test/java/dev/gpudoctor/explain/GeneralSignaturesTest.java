package dev.gpudoctor.explain;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GeneralSignaturesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          System.DllNotFoundException: Unable to load DLL 'cudart64_110.dll' | library-missing
          ERROR: failed to load the shared library /opt/x/libcublas.so.11 | library-missing
          error: could not find the file /usr/lib/libcuda.so.1 | driver-missing
          RuntimeError: cuDNN is not installed | library-missing
          Exception: Unable to locate the CUDA toolkit | toolkit-incomplete
          fatal: no NVIDIA driver was detected | driver-missing
          Error: your NVIDIA driver version 470.1 is too old | driver-too-old
          RuntimeError: No CUDA-capable GPU found | cpu-only-build
          ValueError: this package was built without CUDA support | cpu-only-build
          error: compute capability 3.0 is not supported | gpu-too-old
          cuInit(0) failed with error code 803 | driver-version-mismatch
          """)
  void anUnknownToolsErrorIsRead(String log, String id) {
    JsonNode report = Logs.explain(log);
    assertThat(Logs.ids(report)).containsExactly(id);
    assertThat(report.path("verdict").asText()).isEqualTo("error");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CUDA not available, using CPU",
        "WARNING: error while probing: no GPU found",
        "CUDA SETUP: WARNING! libcudart.so not found in any environmental path. Searching on",
        "    if not ok: raise RuntimeError('CUDA is not available')",
        "Could not load dynamic library 'cudart64_110.dll'; dlerror:\ncudart64_110.dll not found",
        "NCCL INFO Plugin load returned 2 : libnccl-net.so: cannot open shared object file"
      })
  void aRunThatGoesOnGetsNoError(String log) {
    JsonNode report = Logs.explain(log);
    assertThat(Logs.ids(report)).hasSize(1);
    assertThat(report.path("verdict").asText()).isNotEqualTo("error");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "device: cuda\nNot found: error.txt",
        "Error: failed to load the settings\nloaded libcudart.so.12",
        "Error: barracuda not found",
        "Error: libcurl.so.4 could not be loaded",
        "GPU available: True, used: True\nTPU not available"
      })
  void wordsThatOnlyLookAlikeAreNotRead(String log) {
    assertThat(Logs.ids(Logs.explain(log))).isEmpty();
  }

  @Test
  void aCloserWordingWins() {
    String log =
        "Error: cuDNN not found\nFailed to initialize NVML: Driver/library version mismatch";
    assertThat(Logs.ids(Logs.explain(log))).containsExactly("driver-version-mismatch");
  }
}
