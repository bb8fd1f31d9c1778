package dev.gpudoctor.binary;

import static dev.gpudoctor.binary.Samples.assembly;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.binary.NvidiaLibrary.Identity;
import dev.gpudoctor.testing.Gcc;
import dev.gpudoctor.version.Version;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NvidiaLibraryTest {
  private static final Identity UNKNOWN = new Identity(null, null, false);

  @TempDir Path folder;

  private Identity identify(String soname, String source) throws IOException {
    Path file = Gcc.in(folder).library("renamed.so", source, "-O2", "-Wl,-soname," + soname);
    return NvidiaLibrary.identify(Samples.elf(file), "librenamed.so");
  }

  private Version versionOfX86(String soname, String source) throws IOException {
    Samples.assumeX86();
    return identify(soname, source).version();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          libcudnn.so.5           | long cudnnGetVersion() { return 5110; }        | 5.1.10
          libcudnn.so.6           | long cudnnGetVersion() { return 6021; }        | 6.0.21
          libcudnn.so.7           | long cudnnGetVersion() { return 7605; }        | 7.6.5
          libcudnn.so.9           | long cudnnGetVersion() { return 91002; }       | 9.10.2
          libcudnn.so.8           | long (*f)(); long cudnnGetVersion() { return f(); } |
          libcudnn_ops_train.so.8 | const int cudnn_ops_train_version = 0x80907;   | 8.9.7
          libcudnn_ops.so.9       | const int cudnn_ops_infer_version = 0x90a02;   | 9.10.2
          libcudnn_graph-1a.so.9  | const int cudnn_graph_version = 0x91400;       | 9.20.0
          libcudnn_graph.so.9     | const int cudnn_graph_version = 92000;         |
          libcublasLt.so.12       | long cublasLtGetVersion() { return 120902; }   | 12.9.2
          libnvJitLink.so.12      | int __nvJitLinkComplete_12_0, __nvJitLinkComplete_12_1; | 12.1
          libother.so.1           | long cudnnGetVersion() { return 7605; }        |
          """)
  void readsExportedVersions(String soname, String source, String version) throws IOException {
    assertThat(identify(soname, source).version()).isEqualTo(Version.parse(version));
  }

  @Test
  void readsAGetterThatLogsFirstUnlessItHasTwoAnswers() throws IOException {
    Samples.assumeX86();
    String logged = "push %rbx; call *%rdi; mov $12090,%eax; add $8,%rsp; pop %r12; ret";
    String getter = "cudnnGetCudartVersion";

    assertThat(identify("libcudnn_graph.so.9", assembly(getter, logged)).cuda())
        .isEqualTo(Version.of("12.9"));
    assertThat(identify("libcudnn_graph.so.9", assembly(getter, logged + "; mov $11080,%eax; ret")))
        .isEqualTo(UNKNOWN);
  }

  @Test
  void readsTheVersionThatAPartDemandsOfOthers() throws IOException {
    String check = "cmpl $0x80907,(%rax); cmpl $0x7ffd,(%rax); ret";

    assertThat(
            versionOfX86("libcudnn_cnn_train.so.8", assembly("cudnnCnnTrainVersionCheck", check)))
        .isEqualTo(Version.of("8.9.7"));
  }

  @Test
  void readsTheVersionThatAnEngineDemands() throws IOException {
    String source =
        assembly("unrelated", "cmp $90112,%edi; ret; .fill 200,1,0x90")
            + assembly("registered", "mov $1002,%eax; cmp $91002,%edi; ret")
            + assembly("dummyHeuristicSymbol", "ret");

    assertThat(versionOfX86("libcudnn_heuristic.so.9", source)).isEqualTo(Version.of("9.10.2"));
  }

  @Test
  void readsTheFileNameThatTheFrontOfCudnn9TriesFirst() throws IOException {
    String source =
        """
        #include <stdio.h>
        long cudnnGetVersion(char *out, char *part) {
          return snprintf(out, 64, "%s.%d.%d.%d", part, 9, 10, 2) + 1;
        }
        """;

    assertThat(versionOfX86("libcudnn.so.9", source)).isEqualTo(Version.of("9.10.2"));
  }

  @Test
  void readsTheRuntimeVersionFromTheFunctionThatItsGetterCalls() throws IOException {
    String source =
        assembly("cudaRuntimeGetVersion", "call 1f; ret") + assembly("f", "1: movl $12090,(%rdi)");

    assertThat(versionOfX86("libcudart.so.12", source)).isEqualTo(Version.of("12.9"));
  }

  @Test
  void readsAVersionStoredThroughPointers() throws IOException {
    String source = "int nvrtcVersion(int *a, int *b) { if (!a) return 3; *a=12; *b=4; return 0; }";

    assertThat(versionOfX86("libnvrtc.so.12", source)).isEqualTo(Version.of("12.4"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int cuInit(int f) { return 34; }                                                | true
          int cuInit(int f) { return -1; }                                                | true
          int cuInit(int f) { return 0; }                                                 | false
          int state; int cuInit(int f) { return state ? 0 : 34; }                         | false
          char *f() { return "You are running using the stub version of cufft"; }         | true
          char *f() { return "libnvidia-ml.so in GDK package is a stub library"; }        | true
          char *cudaGetErrorString() { return "CUDA driver is a stub library"; }          | false
          """)
  void knowsAStubUnderAnyName(String source, boolean stub) throws IOException {
    assertThat(identify("libany.so.1", source).stub()).isEqualTo(stub);
  }

  @Test
  void identifiesARenamedDllByItsOwnName() throws IOException {
    String source =
        "const int cudnn_ops_infer_version = 0x80101; int cudnnGetCudartVersion() {return 11020;}";
    Path dll =
        Gcc.cross(Samples.MINGW_64, folder).library("cudnn_ops_infer64_8.dll", source, "-O2");

    assertThat(NvidiaLibrary.identify(PeFile.read(Samples.source(dll)), "cudnn64_7.dll"))
        .isEqualTo(new Identity(Version.of("8.1.1"), Version.of("11.2"), false));
  }
}
