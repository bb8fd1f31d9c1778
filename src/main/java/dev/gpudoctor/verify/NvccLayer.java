package dev.gpudoctor.verify;

import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.verify.child.Resources;
import dev.gpudoctor.version.Version;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Layer 6: compiles a small program with nvcc and its host compiler, and runs it. */
final class NvccLayer {
  private static final int STEP_SECONDS = 120;
  private static final Pattern UNKNOWN_GPU = Pattern.compile("(?i)gpu.architecture");

  private final RunContext setting;
  private final Supervisor supervisor;
  private final @Nullable TargetPath nvcc;
  private final Map<Integer, @Nullable Version> capabilities = new HashMap<>();
  private final Map<String, Step> builds = new HashMap<>();

  NvccLayer(RunContext setting, Supervisor supervisor) {
    this.setting = setting;
    this.supervisor = supervisor;
    Snapshot snapshot = setting.analysis().snapshot();
    Toolkit toolkit = snapshot.activeToolkit();
    TargetPath onPath = snapshot.machine().programs().get("nvcc");
    this.nvcc =
        onPath != null || toolkit == null || toolkit.nvcc().isAbsent()
            ? onPath
            : toolkit
                .root()
                .resolve("bin")
                .resolve(snapshot.os() == Os.WINDOWS ? "nvcc.exe" : "nvcc");
    for (int ordinal : setting.gpus()) {
      Gpu gpu = setting.gpu(ordinal);
      capabilities.put(ordinal, gpu == null ? null : gpu.capability());
    }
  }

  /** Needs no GPU, so it can run beside the other layers. */
  NvccLayer compile() {
    for (int gpu : nvcc == null ? List.<Integer>of() : setting.gpus()) {
      builds.computeIfAbsent(architecture(gpu), this::compileFor);
    }
    return this;
  }

  private String architecture(int gpu) {
    Version capability = capabilities.get(gpu);
    return capability == null ? "" : "sm_" + capability.major() + capability.minor();
  }

  private Step compileFor(String architecture) {
    try {
      Path source =
          Files.writeString(
              supervisor.scratch().resolve("program.cu"), Resources.text("program.cu"));
      List<String> command =
          new ArrayList<>(
              List.of(String.valueOf(nvcc), source.toString(), "-o", program(architecture)));
      Map<String, String> variables = new HashMap<>(setting.variables());
      // nvcc's own scratch files then go with ours, even if it is killed.
      variables.put(
          File.separatorChar == '\\' ? "TEMP" : "TMPDIR", supervisor.scratch().toString());
      if (!architecture.isEmpty()) {
        Step exact =
            run(
                Stream.concat(command.stream(), Stream.of("-arch=" + architecture)).toList(),
                variables,
                Child.COMPILE);
        if (!exact.says(UNKNOWN_GPU)) {
          return exact;
        }
      }
      // An nvcc older than the GPU still makes PTX that the driver can compile for it.
      return run(command, variables, Child.COMPILE);
    } catch (IOException e) {
      return Step.skipped(Child.COMPILE, "no-start", e.toString());
    }
  }

  private String program(String architecture) throws IOException {
    return supervisor.scratch().resolve("program" + architecture + ".exe").toString();
  }

  List<Measurement> measure() throws IOException {
    List<Measurement> all = new ArrayList<>();
    for (int gpu : setting.gpus()) {
      Step build =
          builds.getOrDefault(
              architecture(gpu),
              Step.ended(Child.COMPILE, Step.Status.ABSENT, Text.of("verify.absent")));
      List<Step> steps =
          build.status() == Step.Status.PASSED
              ? List.of(
                  build, run(List.of(program(architecture(gpu))), setting.pinnedTo(gpu), "run"))
              : List.of(build);
      all.add(new Measurement(Layer.NVCC, gpu, nvcc, List.of(), steps, List.of()));
    }
    return all;
  }

  private Step run(List<String> command, Map<String, String> variables, String step) {
    Child.Launch launch =
        new Child.Launch(
            Layer.NVCC.title(), command, variables, "", step, setting.patience(STEP_SECONDS));
    return Child.run(supervisor, launch).steps().get(0);
  }
}
