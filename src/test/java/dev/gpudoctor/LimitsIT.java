package dev.gpudoctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.testing.Run;
import dev.gpudoctor.testing.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real launcher where a system allows little. */
@EnabledOnOs(OS.LINUX)
class LimitsIT {
  @TempDir Path folder;
  private Terminal terminal;

  @BeforeEach
  void open() throws IOException {
    terminal = new Terminal(folder).withDriver("");
    terminal.must("gd --version");
  }

  @Test
  void aCheckFitsInto1536MiBAndChildrenKeepTheUsersValue() {
    Run run =
        terminal.run(
            """
        mkdir bin; printf '#!/bin/sh\\necho "${MALLOC_ARENA_MAX-unset}" >>"$HOME/arenas"' >bin/nvidia-smi; chmod +x bin/*
        ulimit -v 1572864; PATH=$PWD/bin:$PATH gd --json""");
    assertThat(run.report().json().at("/snapshot/driver/answers/value/0/result").asInt(-1))
        .isZero();
    assertThat(terminal.must("sort -u arenas")).isEqualTo("unset\n");
  }

  @ParameterizedTest
  @CsvSource({"-v 1000000, ulimit -v", "-v 100000, ulimit -v", "-d 20000, ulimit -d"})
  void tooLittleMemoryIsOneLineAndExit3(String limit, String words) {
    Run run = terminal.run("ulimit " + limit + "; gd check");
    assertThat(run.code()).isEqualTo(3);
    assertThat(run.out() + run.err()).contains(words).hasLineCount(1);
    assertThat(folder.toFile().list()).containsExactly("driver");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 12, 39})
  void tooFewProcessesIsOneLineAndExit3(int limit) {
    String stranger = "setpriv --reuid 54321 --regid 54321 --clear-groups ";
    assumeTrue(
        terminal.run("chmod 755 .; " + stranger + "\"$GPUDOCTOR\" --version").code() == 0,
        "no other user can be taken");
    Run run =
        terminal.run("exec " + stranger + "prlimit --nproc=" + limit + " \"$GPUDOCTOR\" check");
    assertThat(run.code()).as(run.out() + run.err()).isEqualTo(3);
    assertThat(run.out() + run.err()).contains("ulimit -u").hasLineCount(1);
  }

  @Test
  void aLimitThatStopsCudaIsTheCause() throws IOException {
    terminal.withDriver(
        "if (mmap(0, 64L << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) return 2");
    assertThat(
            terminal
                .run("ulimit -v 4194304; gd --json")
                .report()
                .hasOnlyError("host-memory-exhausted")
                .first())
        .contains("4096 MiB", "ulimit -v unlimited");
    assertThat(terminal.run("ulimit -v 134217728; gd --json").report().errors()).isEmpty();
  }

  @Test
  void aDeletedWorkingFolderStopsNothing() {
    assertThat(terminal.run("mkdir gone; cd gone; rmdir ../gone; gd --json").report().errors())
        .isEmpty();
  }

  @Test
  void aHungDriverIsAnErrorInEveryForm() throws IOException {
    Run run =
        terminal
            .withDriver("sleep(60)")
            .run(
                """
        mkdir bin; printf '#!/bin/sh\\nsleep 60' >bin/nvidia-smi; chmod +x bin/*
        PATH=$PWD/bin:$PATH gd --timeout 3 --also m.prom""");
    assertThat(run.code()).isEqualTo(1);
    assertThat(run.out())
        .contains("error[driver-unresponsive]", "--timeout")
        .doesNotContainPattern("(GPU|driver) +none found");
    assertThat(terminal.must("cat m.prom"))
        .contains("\ngpudoctor_verdict 2\n")
        .doesNotContain("\ngpudoctor_gpus");
  }

  @Test
  void aDeadlineThatCutsEverythingOffIsNoPass() {
    Run run = terminal.run("gd --timeout 0.001");
    assertThat(run.code()).isEqualTo(1);
    assertThat(run.out()).contains("error[check-incomplete]").doesNotContain("none found");
  }

  @Test
  void aJavaThatCannotStartIsNotTakenForFindings() {
    Run run =
        terminal.run(
            ". \"${GPUDOCTOR%/*}/src/main/sh/jvm.sh\"; run_jvm \"$JAVA_HOME/bin/java\" /dev/null no.jar none none");
    assertThat(run.code()).isEqualTo(3);
    assertThat(run.err()).contains("gpudoctor: Java could not start");
  }
}
