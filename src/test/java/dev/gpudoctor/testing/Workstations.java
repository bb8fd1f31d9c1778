package dev.gpudoctor.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;

/** The machines that the tests of reports share. */
public final class Workstations {
  private Workstations() {}

  /** One GPU, and a torch in the home folder that works. */
  public static FakeMachine healthy(Path root) {
    FakeMachine machine = new FakeMachine(root).gpu("GeForce RTX 3090").driver("580.95.05");
    machine.venv(FakeMachine.HOME + "/venv", "3.11").torch("2.5.1+cu124");
    return machine.toolkit("12.1");
  }

  /** The same with library-shadowed, whose fix names the home folder. */
  public static FakeMachine shadowed(Path root) {
    return healthy(root)
        .env("LD_LIBRARY_PATH", "/usr/local/cuda-12.1/lib64:" + FakeMachine.HOME + "/lib");
  }

  /** Saves the machine's report. */
  public static String save(FakeMachine machine, Path file, String... options) {
    Run run =
        machine.run(
            Stream.concat(Stream.of("check", "-o", file.toString()), Stream.of(options))
                .toArray(String[]::new));
    assertThat(run.code()).as(run.err()).isLessThan(2);
    return file.toString();
  }
}
