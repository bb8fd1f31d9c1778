package dev.gpudoctor.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.testing.Gcc;
import dev.gpudoctor.verify.child.Resources;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The Python side. GPUDOCTOR_TEST_PYTHONS names further interpreters, as PATH names folders; the
 * scripts of the frameworks that they hold are run for real.
 */
class ScriptsTest {
  private static final List<String> FRAMEWORKS =
      List.of("tensorflow", "torch", "jax", "cupy", "onnxruntime");

  /** Lets the work run on the CPU, so that its numbers can be checked with no GPU. */
  private static final String ON_THE_CPU =
      """
      require_gpu = lambda *ignored: None
      Work.device = "/cpu:0" if hasattr(Work, "session") else "cpu"
      Work.provider = "CPUExecutionProvider"
      """;

  static List<String> pythons() {
    String listed = System.getenv().getOrDefault("GPUDOCTOR_TEST_PYTHONS", "");
    return Stream.concat(
            Stream.of("python3", "python2.7"), Stream.of(listed.split(File.pathSeparator)))
        .filter(each -> !each.isEmpty())
        .toList();
  }

  private static List<Step> run(String python, String script) {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.putAll(Map.of("CUDA_VISIBLE_DEVICES", "", "PYTHONDONTWRITEBYTECODE", "1"));
    try (Supervisor supervisor = new Supervisor(running -> {}, Matrix.embedded())) {
      return Child.run(
              supervisor,
              FrameworkLayer.launch("test", python, script, variables, Duration.ofMinutes(3)))
          .steps();
    }
  }

  private static Step last(List<Step> steps) {
    return steps.get(steps.size() - 1);
  }

  private static void assumeRuns(String python) {
    assumeTrue(
        last(run(python, "print('@gpudoctor\\tpassed\\n@gpudoctor\\tdone')")).status()
            == Step.Status.PASSED,
        python + " is not installed");
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void everyScriptCompilesAndWrongNumbersAreCaught(String python) {
    assumeRuns(python);
    String definitions =
        FRAMEWORKS.stream().map(FrameworkLayer::definitions).collect(Collectors.joining("\n"));
    List<Step> steps =
        run(
            python,
            definitions
                + """
                class Work(Reference):
                    load = find_gpu = lambda self: None
                    training = lambda self: FILTERS
                main(Work())
                """);
    assertThat(steps)
        .extracting(step -> step.name() + " " + step.status().key())
        .containsExactly(
            "import passed",
            "device passed",
            "product passed",
            "convolution passed",
            "recurrent passed",
            "training wrong");
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void realFrameworksMatchOurNumbersAndDoNotPassWithoutAGpu(String python) {
    assumeRuns(python);
    int found = 0;
    for (String name : FRAMEWORKS) {
      String definitions = FrameworkLayer.definitions(name);
      Step plain = last(run(python, definitions + "main(Work())"));
      if (plain.says(Pattern.compile("No module named"))) {
        continue;
      }
      found++;
      // CuPy has no CPU to fall back to, and ONNX Runtime's CUDA build may crash with no driver.
      assertThat(plain.status().key())
          .as(name + plain)
          .matches(
              Map.of("cupy", "error", "onnxruntime", "fallback|crashed")
                  .getOrDefault(name, "fallback"));
      if (!name.equals("cupy")) {
        Step end = last(run(python, definitions + ON_THE_CPU + "main(Work())"));
        assertThat(end.figures()).as(name + end).containsKey("speedUp");
      }
    }
    assumeTrue(found > 0, python + " holds no framework");
  }

  @Test
  void nvccCompilesTheProgramAndPtxasTheKernel(@TempDir Path folder) throws IOException {
    for (String file : List.of("program.cu", "kernel.ptx")) {
      Files.writeString(folder.resolve(file), Resources.text(file));
    }
    Gcc.in(folder).run("nvcc", "-c", "program.cu", "-o", "program.o");
    Gcc.in(folder).run("nvcc", "-cubin", "kernel.ptx", "-o", "kernel.cubin");
    assertThat(folder.resolve("program.o")).isNotEmptyFile();
    assertThat(folder.resolve("kernel.cubin")).isNotEmptyFile();
  }
}
