package dev.gpudoctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.testing.Gcc;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real launcher and jar among programs, drivers and disks that misbehave. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BrokenMachineIT {
  private static final String LAUNCHER = Path.of("gpudoctor").toAbsolutePath().toString();
  private static final String HANG = "sleep 100 & echo $! >>\"$HOME/pids\"\n";

  @TempDir Path folder;
  private final Map<String, String> variables = new HashMap<>();

  @BeforeEach
  void ordinaryUser() throws IOException {
    Files.createDirectory(folder.resolve("work"));
    variables.put("PATH", folder + "/bin:/usr/bin:/bin");
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    variables.put("HOME", folder.toString());
    variables.put("GPUDOCTOR", LAUNCHER);
  }

  private Run shell(String line) {
    return Run.process(folder.resolve("work"), variables, "/bin/sh", "-c", line);
  }

  private Report check(String options) {
    Run run = shell("exec \"$GPUDOCTOR\" check --json " + options);
    assertThat(run.err()).isEmpty();
    return run.report();
  }

  private Path script(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, "#!/bin/sh\n" + text).toFile().setExecutable(true)).isTrue();
    return file;
  }

  private void driver(String place, String cuInit) throws IOException {
    Gcc.in(folder)
        .library(
            place + "/libcuda.so.1",
            "#include <stdio.h>\n#include <unistd.h>\nint cuInit(int flags) { FILE *f = fopen(\"%s/pids\", \"a\"); fprintf(f, \"%%d\\n\", getpid()); fclose(f); %s; return 0; }"
                .formatted(folder, cuInit));
    variables.put("LD_LIBRARY_PATH", folder + "/" + place);
  }

  /** One that has ended and is not yet reaped has no program. */
  private void assertNoChildIsLeft() throws IOException, InterruptedException {
    List<String> pids = Files.readAllLines(folder.resolve("pids"));
    Predicate<String> runs = pid -> Files.exists(Path.of("/proc", pid, "exe"));
    for (int i = 0; i < 100 && pids.stream().anyMatch(runs); i++) {
      Thread.sleep(20);
    }
    assertThat(pids).isNotEmpty().noneMatch(runs);
  }

  /** Runs the line where its mounts are its own. */
  private Run withOwnMounts(String mount, String line) {
    variables.put("MOUNT", mount);
    variables.put("LINE", line);
    assumeTrue(shell("unshare -rm sh -c \"$MOUNT\"").code() == 0, "this user may not mount");
    return shell("unshare -rm sh -c \"$MOUNT && $LINE\"");
  }

  /** A FUSE mount that no server answers blocks every call, as one of a lost file server does. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PATH=$DEAD/bin:$PATH "$GPUDOCTOR" check | checks? not run
          CUDA_HOME=$DEAD "$GPUDOCTOR" check      | errors?,
          "$GPUDOCTOR" check --python $DEAD       | no answer within the 2 s
          "$GPUDOCTOR" check --root $DEAD         | cannot be read: no answer within the 2 s
          """)
  void aDeadMountCostsTheDeadlineAtMost(String line, String said) throws IOException {
    variables.put("DEAD", Files.createDirectory(folder.resolve("dead")).toString());
    assertThat(shell("\"$GPUDOCTOR\" --version").code()).isZero();
    Run run =
        withOwnMounts(
            "exec 9<>/dev/fuse && mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 dead $DEAD",
            "timeout -s KILL 30 env " + line + " --timeout 2 9>&-");
    assertThat(run.out() + run.err()).containsPattern(said);
  }

  @Test
  void aDriverThatHangsOnlyAtItsExitIsNotWaitedFor() throws Exception {
    driver("driver", "extern int atexit(void (*)(void)); atexit((void (*)(void)) pause)");
    assertThat(check("--timeout 60").json().at("/snapshot/driver/answers/value/0/result").asInt(-1))
        .isZero();
    assertNoChildIsLeft();
  }

  @Test
  void aHungSmiAndAHungDriverEndAtTheDeadline() throws Exception {
    script("bin/nvidia-smi", HANG + "trap '' TERM; echo $$ >>\"$HOME/pids\"; wait");
    driver("driver", "sleep(100)");
    Report report = check("--timeout 3");
    assertThat(report.json().at("/snapshot/driver/smi").toString())
        .contains("no answer within the 3 s");
    assertThat(report.json().at("/snapshot/driver/answers").toString())
        .contains("no answer within the 3 s");
    report.hasOnlyError("driver-unresponsive");
    assertNoChildIsLeft();
  }

  @Test
  void whatAProgramLeavesBehindIsEndedToo() throws Exception {
    script("bin/nvidia-smi", HANG + "sleep 0.3");
    assertThat(check("--static --timeout 2").notChecked()).contains("no answer");
    assertNoChildIsLeft();
  }

  @Test
  void beingTerminatedEndsTheChildren() throws Exception {
    script("bin/nvidia-smi", HANG + "kill $PPID; wait");
    assertThat(shell("exec \"$GPUDOCTOR\" check --static").code()).isEqualTo(143);
    assertNoChildIsLeft();
  }

  @Test
  void aFloodAndACrashInTheDriver() throws Exception {
    script("bin/nvidia-smi", "echo $$ >>\"$HOME/pids\"; exec yes");
    driver("driver", "*(volatile int *) 0 = 1");
    Report report = check("--timeout 30");
    assertThat(report.json().toString()).contains("more than 1 MiB", "died inside the driver");
    report.hasOnlyError("check-incomplete");
    assertThat(folder.resolve("work")).isEmptyDirectory();
    assertNoChildIsLeft();
  }

  @Test
  void garbageInTheCLocale() throws IOException {
    byte[] garbage = new byte[50_000];
    new Random(1).nextBytes(garbage);
    Files.write(folder.resolve("garbage"), garbage);
    script("bin/nvidia-smi", "echo \"$LC_ALL\" >\"$HOME/locale\"; cat \"$HOME/garbage\"");
    variables.put("LC_ALL", "C");
    assertThat(check("--static").notChecked()).contains("not understood");
    assertThat(folder.resolve("locale")).hasContent("C");
  }

  @ParameterizedTest
  @ValueSource(strings = {">&-", ">/dev/full"})
  void outputThatGoesNowhereIsToldInOneLine(String redirect) {
    Run run = shell("\"$GPUDOCTOR\" matrix " + redirect);
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).startsWith("gpudoctor: ").contains("output").hasLineCount(1);
  }

  @Test
  void aFullDiskLeavesTheOldReportWhole() {
    Run run =
        withOwnMounts(
            "mount -t tmpfs -o size=8k none \"$PWD\" && cd \"$PWD\"",
            "echo old >r.html; \"$GPUDOCTOR\" check --static -o r.html; echo $?; ls -A; cat r.html");
    assertThat(run.out()).isEqualTo("2\nr.html\nold\n");
    assertThat(run.err()).contains("r.html", "No space left").hasLineCount(1);
  }

  @Test
  void withoutProc() {
    Run run = withOwnMounts("mount -t tmpfs none /proc", "\"$GPUDOCTOR\" check --json");
    assertThat(run.json().toString())
        .contains("/proc is not mounted")
        .doesNotContain("did not start");
  }

  @Test
  void rootRunsNothingThatOthersMayHaveChosen() throws IOException {
    assumeTrue(System.getProperty("user.name").equals("root"), "the tests do not run as root");
    String mark = "echo \"$0\" >>\"$HOME/ran\"";
    Files.createSymbolicLink(folder.resolve("work/gcc"), script("elsewhere/gcc", mark));
    script("work/nvidia-smi", mark);
    for (String place : List.of("work/tools", "venv", "open", "trusted")) {
      script(place + "/bin/nvcc", mark);
    }
    Files.writeString(folder.resolve("venv/pyvenv.cfg"), "");
    Files.setPosixFilePermissions(
        folder.resolve("open"), PosixFilePermissions.fromString("rwxrwxrwx"));
    driver("open/lib", "");
    variables.put(
        "PATH",
        "%1$s/trusted/bin:.:tools/bin:%1$s/venv/bin:%1$s/open/bin:/usr/bin:/bin".formatted(folder));
    assertThat(check("").json().toString())
        .contains("working directory", "Python environment", "other users");
    assertThat(Files.readAllLines(folder.resolve("ran")))
        .containsOnly(folder + "/trusted/bin/nvcc");
    assertThat(folder.resolve("pids")).doesNotExist();
  }
}
