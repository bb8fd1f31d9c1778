package dev.gpudoctor.rules.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Gcc;
import dev.gpudoctor.testing.Pe;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.WindowsMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real compilers make the files. {@code GlibcSearchTest} holds the model to the real loader. */
class SymbolRulesTest {
  private static final String CALLER = "int added(void); int init(void) { return added(); }";

  @TempDir Path root;
  @TempDir Path work;
  private FakeMachine machine;
  private String site;

  @BeforeEach
  void setUp() {
    machine = new FakeMachine(root).gpu("GeForce RTX 3090").driver("580.95.05");
    site = machine.venv("/home/alice/venv", "3.11").torch("2.5.1+cu124").site;
  }

  private void build(String path, String source, String... flags) throws IOException {
    String name = TargetPath.of(path).name();
    List<String> all =
        new ArrayList<>(List.of("-nostdlib", "-Wl,--no-as-needed", "-Wl,-soname," + name));
    all.addAll(List.of(flags));
    machine.file(
        path, Files.readAllBytes(Gcc.in(work).library(name, source, all.toArray(String[]::new))));
  }

  private void module(String source, String... flags) throws IOException {

    Gcc.in(work).library("libtorch_cuda.so", "", "-Wl,-soname,libtorch_cuda.so");
    List<String> all =
        new ArrayList<>(List.of("libtorch_cuda.so", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib"));
    all.addAll(List.of(flags));
    build(site + "/torch/_C.cpython-x86_64-linux-gnu.so", source, all.toArray(String[]::new));
  }

  @Test
  void anOlderLibc10FoundFirst() throws IOException {
    build("/opt/libtorch/lib/libc10.so", "int base;");
    build(site + "/torch/lib/libc10.so", "int base; int added(void) { return 0; }");
    module(CALLER, "libc10.so");
    machine.check().isQuiet();
    Report report =
        machine
            .env("LD_LIBRARY_PATH", "/opt/libtorch/lib")
            .check()
            .hasOnlyError("library-shadowed");
    assertThat(report.first()).contains("/opt/libtorch/lib/libc10.so", "undefined symbol: added");
    assertThat(report.links("torch")).containsEntry("symbols", "broken");
    assertThat(report.commands()).containsExactly("unset LD_LIBRARY_PATH");
    assertThat(report.confidence()).isEqualTo("simulated");
  }

  @Test
  void aWeakSymbolMayStayUndefined() throws IOException {
    module("__attribute__((weak)) " + CALLER);
    machine.check().isQuiet();
  }

  @Test
  void aSymbolThatNoFileHas() throws IOException {
    module(CALLER);
    assertThat(machine.check().hasOnlyError("library-too-old").first())
        .contains("undefined symbol: added");
  }

  @Test
  void aCallThatTheDriverLacksIsNotBlamedOnTheCaller() throws IOException {
    Gcc.in(work).library("libcuda.so.1", "", "-Wl,-soname,libcuda.so.1");
    module(CALLER.replace("added", "cuNewCall"), "libcuda.so.1");
    Report report = machine.check().hasNoFault();
    assertThat(report.gpu("torch")).isEqualTo("unknown");
    assertThat(report.notChecked()).contains("the driver's library lacks cuNewCall");
  }

  private void glibc(String release) throws IOException {
    Files.writeString(
        work.resolve("nodes"), "GLIBC_2.17 {}; GLIBC_" + release + " { global: added; };");
    build(
        FakeMachine.SYSTEM_LIBS + "/libc.so.6",
        "int added(void) { return 0; }",
        "-Wl,--version-script,nodes");
  }

  @Test
  void aFileThatNeedsANewerGlibc() throws IOException {
    glibc("2.38");
    module(CALLER, "libc.so.6");
    machine.check().isQuiet();
    glibc("2.31");
    Report report = machine.check();
    assertThat(report.gpu("torch")).isEqualTo("fails");
    assertThat(report.first()).contains("GLIBC_2.38", "2.31");
  }

  @Test
  void anExecutableStackIsRefusedFromGlibc241() throws IOException {
    glibc("2.40");
    module("int init;", "libc.so.6", "-Wl,-z,execstack");
    machine.check().isQuiet();
    glibc("2.41");
    Report report = machine.check();
    assertThat(report.gpu("torch")).isEqualTo("fails");
    assertThat(report.first()).contains("executable stack");
    machine.env("GLIBC_TUNABLES", "glibc.rtld.execstack=2").check().isQuiet();
  }

  @Test
  void aDllThatLacksAnImport() {
    WindowsMachine windows =
        new WindowsMachine(work)
            .gpu("GeForce RTX 3060", "560.94")
            .python("C:\\Python310", "3.10.11")
            .torch(true);
    String torch = windows.site() + "\\torch";
    windows.dll(torch + "\\_C.cp310-win_amd64.pyd", Pe.dll("_C.pyd").imports("c10.dll", "added"));
    assertThat(windows.check().hasOnlyError("library-too-old").first())
        .contains("c10.dll", "error 127");
    windows.dll(torch + "\\lib\\c10.dll", Pe.dll("c10.dll").returns("added", 0)).check().isQuiet();
  }
}
