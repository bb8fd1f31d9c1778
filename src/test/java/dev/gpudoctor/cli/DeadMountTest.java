package dev.gpudoctor.cli;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.testing.FakeHost;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Run;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A folder that never answers costs its facts, and neither the deadline nor the truth. */
class DeadMountTest {
  private static final String DEAD = "/mnt/dead";
  private static final int TIMEOUT = 3;

  @TempDir Path root;
  private FakeMachine machine;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  @BeforeEach
  void working() {
    machine = LinuxSystem.working(root, "Tesla T4", "550.54.14").toolkit("12.4");
    machine.venv("/srv/venv", "3.11").torch("2.5.1+cu124");
    machine.file(DEAD + "/file", "").file(FakeMachine.HOME + "/.bashrc", "").check().isQuiet();
  }

  @AfterEach
  void releaseTheStuckThreads() {
    ended.complete(null);
  }

  /** On a dead mount even asking whether a file exists blocks. */
  private FakeHost hostWithDead(String folder) {
    FakeHost host =
        new FakeHost(root) {
          private void touch(TargetPath path) {
            if (path.isWithin(TargetPath.of(folder))) {
              ended.join();
            }
          }

          @Override
          public Fact<Host.Kind> kind(TargetPath path) {
            touch(path);
            return super.kind(path);
          }

          @Override
          public boolean isExecutable(TargetPath path) {
            touch(path);
            return super.isExecutable(path);
          }

          @Override
          public String linkTarget(TargetPath path) {
            touch(path);
            return super.linkTarget(path);
          }
        };
    host.dead.add(folder);
    host.variables.putAll(machine.host.variables);
    host.programs.putAll(machine.host.programs);
    host.driverChild = machine.host.driverChild;
    return host;
  }

  private static Future<Run> start(FakeHost host, String... command) {
    List<String> words = new ArrayList<>(List.of(command));
    words.addAll(List.of("--json", "--timeout", String.valueOf(TIMEOUT)));
    return Deadline.start(() -> Run.of(host, "", words.toArray(String[]::new)));
  }

  @Test
  void noKindOfPathHangsACommandOrIsBlamedWrongly() {
    Map<String, Future<Run>> checks = new LinkedHashMap<>();
    for (String name :
        List.of(
            "PATH",
            "LD_LIBRARY_PATH",
            "LD_PRELOAD",
            "CUDA_HOME",
            "PYTHONPATH",
            "CONDA_PREFIX",
            "VIRTUAL_ENV")) {
      FakeHost host = hostWithDead(DEAD);
      host.variables.merge(
          name, DEAD + "/x", (old, dead) -> name.equals("PATH") ? dead + ":" + old : dead);
      checks.put(name, start(host, "check"));
    }
    for (String folder :
        List.of(FakeMachine.HOME, "/srv/venv", "/usr/local", "/etc", "/proc", "/sys", "/run")) {
      checks.put(folder, start(hostWithDead(folder), "check"));
    }
    FakeHost inside = hostWithDead(DEAD);
    inside.workingDirectory = DEAD;
    checks.put("working directory", start(inside, "check", "--all-envs"));
    checks.put("--python", start(hostWithDead(DEAD), "check", "--python", DEAD));
    Map<String, Future<Run>> others = new LinkedHashMap<>();
    for (String command : List.of("libs", "gpus", "fix")) {
      others.put(command, start(hostWithDead(FakeMachine.HOME), command));
    }

    // Generous, for a busy machine: what is stuck stays so for a minute.
    Deadline patience = new Deadline(Duration.ofSeconds(TIMEOUT + 20));
    List<String> cutOff =
        List.of(
            "PATH",
            "LD_LIBRARY_PATH",
            "LD_PRELOAD",
            "PYTHONPATH",
            "/srv/venv",
            "--python",
            "/etc",
            "/usr/local",
            FakeMachine.HOME,
            "working directory");
    SoftAssertions softly = new SoftAssertions();
    checks.forEach(
        (place, task) ->
            softly
                .assertThat(patience.await(task).map(run -> run.report().errors()))
                .as(place)
                .isEqualTo(
                    Fact.of(cutOff.contains(place) ? List.of("check-incomplete") : List.of())));
    others.forEach(
        (command, task) ->
            softly.assertThat(patience.await(task).map(Run::code).value()).as(command).isZero());
    softly.assertAll();
  }
}
