package dev.gpudoctor.analysis.program;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.cudnn.CudnnSet;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.ProcessImage;
import dev.gpudoctor.analysis.loader.WindowsSearch;
import dev.gpudoctor.analysis.loader.WindowsSearch.Mode;
import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.matrix.LoadStep.Need;
import dev.gpudoctor.snapshot.Dlls;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of a framework's loading that only Windows has. */
final class DllLoading {
  private static final Version FIRST_SAFE_PYTHON = Version.of(3, 8);
  private static final Version FIRST_SAFE_CONDA_PYTHON = Version.of(3, 10);

  private final Analysis analysis;
  private final Stack stack;
  private final ProcessImage process;
  private final List<TargetPath> added = new ArrayList<>();

  DllLoading(Analysis analysis, Stack stack, ProcessImage process) {
    this.analysis = analysis;
    this.stack = stack;
    this.process = process;
  }

  /** Runs a step's loads under its search order. Added folders stay for the steps that follow. */
  void during(LoadStep step, @Nullable TargetPath file, Runnable loads) {
    step.folders().forEach(template -> Stream.ofNullable(folder(template)).forEach(added::add));
    process.under(search(mode(step), file == null ? null : file.parent()), loads);
  }

  private WindowsSearch search(Mode mode, @Nullable TargetPath ownFolder) {
    return new WindowsSearch(
        analysis.snapshot(), analysis.folders(), stack.environment(), mode, ownFolder, added);
  }

  private Mode mode(LoadStep step) {
    if (step.search() != null) {
      return step.search() == LoadStep.Search.ALTERED ? Mode.ALTERED : Mode.SAFE_THEN_CLASSIC;
    }
    return switch (step.kind()) {
      case OPEN -> Mode.CLASSIC;
      case FIND -> Mode.SAFE_THEN_CLASSIC;
      default -> pythonMode();
    };
  }

  private Mode pythonMode() {
    Version python = stack.environment().version();
    if (python != null && python.isBelow(FIRST_SAFE_PYTHON)) {
      return Mode.ALTERED;
    }
    // conda patched the first Pythons of the new order to go on using Path.
    boolean usesPath =
        python == null
            || (stack.environment().kind() == PythonEnvironment.Kind.CONDA
                && python.isBelow(FIRST_SAFE_CONDA_PYTHON));
    return usesPath ? Mode.SAFE_THEN_CLASSIC : Mode.SAFE;
  }

  /** A template is a root's name and a path below it; {@link LoadStep} lists the roots. */
  private @Nullable TargetPath folder(String template) {
    String[] parts = template.split("/", 2);
    Version cuda = stack.build().cuda();
    TargetPath root =
        switch (parts[0]) {
          case "prefix" -> stack.environment().prefix();
          case "toolkit" -> toolkit();
          case "own-toolkit" ->
              cuda == null ? null : variable("CUDA_PATH_V" + cuda.major() + "_" + cuda.minor());
          default -> stack.installation().site().resolve(parts[0]);
        };
    TargetPath folder = root == null ? null : root.resolve(parts[1]);
    return folder != null && analysis.folders().real(folder).isPresent() ? folder : null;
  }

  private @Nullable TargetPath toolkit() {
    TargetPath named = variable("CUDA_PATH");
    Toolkit onPath = analysis.toolkitOnWindowsPath();
    return named != null || onPath == null ? named : onPath.root();
  }

  private @Nullable TargetPath variable(String name) {
    String value = analysis.snapshot().variable(name);
    return value == null || value.isEmpty() ? null : TargetPath.of(value);
  }

  /** Through ctypes, which has Python's order and no folder of its own. */
  void openRuntime() {
    Mode mode = pythonMode();
    process.under(
        search(mode == Mode.ALTERED ? Mode.CLASSIC : mode, null),
        () ->
            Dlls.runtimeOf(stack.installation())
                .forEach(name -> process.open(List.of(name), null, Need.IMPORT)));
  }

  /** Delayed imports are sought at their first call, in the classic order. */
  void openLate(@Nullable CudnnSet cudnn) {
    for (Copy file : process.files()) {
      for (String name : file.binary().delayed()) {
        if (name.equalsIgnoreCase(Dlls.ZLIB)) {
          process.open(List.of(name), file.path(), Need.GPU);
        } else if (analysis.matrix().libraries().ofFile(name) != null) {
          process.open(List.of(name), file.path(), Need.FEATURE);
        }
      }
    }
    Copy speaker = cudnn == null ? null : cudnn.answering().winner();
    // cuDNN may load these with no trace in its imports. A framework that bundles it has them too.
    if (cudnn != null && speaker != null && !speaker.path().isWithin(stack.installation().site())) {
      for (String name : CudnnSet.windowsNeeds(analysis.matrix(), cudnn.version())) {
        process.open(List.of(name), speaker.path(), cudnn.front().need().weaker(Need.GPU));
      }
    }
  }
}
