package dev.gpudoctor.binary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.binary.Fatbin.Code;
import dev.gpudoctor.testing.Gcc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FatbinTest {
  @TempDir Path folder;

  private Code read(String source) throws IOException {
    return Fatbin.read(Samples.elf(Gcc.in(folder).library("lib.so", source)));
  }

  @Test
  void leavesOutKernelsForOneArchitectureAlone() throws IOException {
    String general = "sm_100 sm_86 compute_100";

    assertThat(read(Samples.fatbin(general, "sm_90a", general + " sm_120a", general)))
        .isEqualTo(new Code(List.of("8.6", "10.0"), List.of("10.0")));
  }

  @Test
  void marksCodeThatRunsOnFewerGpus() throws IOException {
    assertThat(read(Samples.fatbin("sm_90a sm_100f compute_100f")))
        .isEqualTo(new Code(List.of("9.0a", "10.0"), List.of("10.0f")));
  }

  @Test
  void saysNothingWhereUnsure() throws IOException {
    assertThat(read("int noGpuCode;")).isNull();
    assertThat(read(Samples.fatbin("sm_75", "sm_80", "sm_90"))).isNull();
    assertThat(read(Samples.fatbin("sm_75").replace("0xba55ed50", "1"))).isNull();
  }

  @Test
  void agreesWithNvcc() throws IOException {
    Files.writeString(folder.resolve("k.cu"), "__global__ void k(int *x) { *x = 1; }");
    Gcc.in(folder)
        .run(
            "nvcc",
            "-shared",
            "-Xcompiler=-fPIC",
            "-gencode=arch=compute_75,code=sm_75",
            "-gencode=arch=compute_80,code=[sm_86,compute_80]",
            "-o",
            "lib.so",
            "k.cu");

    assertThat(Fatbin.read(Samples.elf(folder.resolve("lib.so"))))
        .isEqualTo(new Code(List.of("7.5", "8.6"), List.of("8.0")));
  }
}
