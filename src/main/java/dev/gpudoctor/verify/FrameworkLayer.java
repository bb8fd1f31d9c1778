package dev.gpudoctor.verify;

import dev.gpudoctor.analysis.program.Stack;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.verify.child.Resources;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Layer 7: a framework's script, in the framework's own Python. */
final class FrameworkLayer {
  /** A cold import from a network drive, or a first compilation of PTX, can take minutes. */
  private static final int STEP_SECONDS = 180;

  private FrameworkLayer() {}

  /** All but the call of {@code main}. */
  static String definitions(String framework) {
    return Resources.text("common.py") + "\n\n" + Resources.text(framework + ".py");
  }

  /** The script comes on standard input: no file to clean up, and no quoting. */
  static Child.Launch launch(
      String name, String python, String script, Map<String, String> variables, Duration patience) {
    List<String> command =
        List.of(python, "-c", "import sys; exec(sys.stdin.read(" + script.length() + "))");
    return new Child.Launch(Text.literal(name), command, variables, script, "import", patience);
  }

  /** Prepares on the caller's thread, since an analysis serves only one. */
  static Callable<Measurement> prepare(
      RunContext setting, Supervisor supervisor, Stack stack, int gpu) {
    String name = stack.name();
    if (FrameworkLayer.class.getResource("/verify/" + name + ".py") == null) {
      return () ->
          new Measurement(
              Layer.FRAMEWORK,
              gpu,
              null,
              List.of(stack),
              List.of(Step.skipped("import", "no-script")),
              List.of());
    }
    String script = definitions(name) + "\n\nmain(Work())\n";
    TargetPath python = stack.environment().executable();
    Child.Launch launch =
        launch(
            name, python.toString(), script, setting.pinnedTo(gpu), setting.patience(STEP_SECONDS));
    LibraryCatalog catalog = setting.analysis().matrix().libraries();
    return () -> {
      Child child = Child.run(supervisor, launch);
      List<TargetPath> nvidia =
          child.loaded().stream()
              .filter(file -> catalog.ofFile(file.name()) != null)
              .sorted()
              .toList();
      return new Measurement(Layer.FRAMEWORK, gpu, python, List.of(stack), child.steps(), nvidia);
    };
  }
}
