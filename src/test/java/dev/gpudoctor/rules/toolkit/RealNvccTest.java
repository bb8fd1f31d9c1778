package dev.gpudoctor.rules.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds the compiler rule to real nvcc. GPUDOCTOR_TEST_NVCC and GPUDOCTOR_TEST_GCC list the
 * programs to pair, as PATH does; by default, those on PATH.
 */
class RealNvccTest {
  @TempDir Path folder;

  private static List<String> programs(String variable, String name) {
    String given = System.getenv(variable);
    return given != null ? List.of(given.split(":")) : List.of(LinuxSystem.realProgram(name));
  }

  @Test
  void theRuleRefusesWhatNvccRefuses() throws IOException {
    Files.writeString(folder.resolve("empty.cu"), "");
    for (String nvcc : programs("GPUDOCTOR_TEST_NVCC", "nvcc")) {
      for (String gcc : programs("GPUDOCTOR_TEST_GCC", "g++")) {
        Map<String, String> variables =
            Map.of(
                "PATH",
                Path.of(nvcc).getParent() + ":/usr/bin:/bin",
                "LC_ALL",
                "C.UTF-8",
                "NVCC_PREPEND_FLAGS",
                "-ccbin " + gcc);
        Run real = Run.process(folder, variables, nvcc, "-E", "empty.cu");
        boolean refused = real.err().contains("unsupported GNU version");
        assertThat(refused || real.code() == 0).as(real.err()).isTrue();
        String report =
            Run.process(
                    folder,
                    variables,
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-cp",
                    System.getProperty("java.class.path"),
                    "dev.gpudoctor.cli.Main",
                    "--json",
                    "--static",
                    "--timeout",
                    "60")
                .out();
        assertThat(report).contains("\"compilers\"");
        assertThat(report.contains("compiler-unsupported"))
            .as(nvcc + " with " + gcc)
            .isEqualTo(refused);
        System.out.println(nvcc + " with " + gcc + (refused ? ": refused" : ": accepted"));
      }
    }
  }
}
