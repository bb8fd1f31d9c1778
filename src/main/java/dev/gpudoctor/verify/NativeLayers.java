package dev.gpudoctor.verify;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.host.OwnJvm;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.RawText;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Layers 1 to 5. A context takes up to half a gigabyte, so one child runs at a time and does all
 * the steps that share its files; after a failure a new child takes over the rest.
 */
final class NativeLayers {
  private static final int STEP_SECONDS = 30;
  private static final String CHILD = "dev.gpudoctor.verify.child.NativeChild";
  private static final String NOT_STARTED = "start";

  /** The same work on the same files, whoever asks for it. */
  private record Identity(int gpu, Layer layer, String step, Set<Object> inputs) {}

  private record Task(Identity identity, List<String> operands, @Nullable TargetPath file) {}

  private final RunContext setting;
  private final Supervisor supervisor;
  private final Map<Identity, Step> done = new HashMap<>();

  NativeLayers(RunContext setting, Supervisor supervisor) {
    this.setting = setting;
    this.supervisor = supervisor;
  }

  /** Runs what has not run yet. */
  List<Measurement> measure(List<LayerFiles> supplies) {
    Map<Identity, Measurement> measured = new LinkedHashMap<>();
    for (int gpu : setting.gpus()) {
      for (LayerFiles supply : supplies) {
        List<Task> tasks = tasks(gpu, supply);
        // JNA cannot open such a name.
        tasks.stream()
            .filter(task -> RawText.hasBytes(task.operands().toString()))
            .forEach(
                task -> done.put(task.identity(), Step.skipped(task.identity().step(), "name")));
        run(gpu, tasks);
        for (Task task : tasks) {
          Measurement shared =
              measured.computeIfAbsent(
                  task.identity(),
                  id ->
                      new Measurement(
                          id.layer(),
                          gpu,
                          task.file(),
                          new ArrayList<>(),
                          List.of(requireNonNull(done.get(id))),
                          List.of()));
          if (supply.user() != null) {
            shared.users().add(supply.user());
          }
        }
      }
    }
    List<Measurement> all = new ArrayList<>(measured.values());
    for (Layer layer : List.of(Layer.CUBLAS, Layer.CUDNN)) {
      if (all.stream().noneMatch(each -> each.layer() == layer)) {
        Step none = Step.ended("import", Step.Status.ABSENT, Text.of("verify.absent"));
        setting
            .gpus()
            .forEach(
                gpu ->
                    all.add(
                        new Measurement(layer, gpu, null, List.of(), List.of(none), List.of())));
      }
    }
    return all;
  }

  private List<Task> tasks(int gpu, LayerFiles supply) {
    TargetPath driver = supply.driver().get(0).real();
    List<Task> tasks = new ArrayList<>();
    tasks.add(onFiles(gpu, Layer.DRIVER, "context", driver, supply.driver()));
    tasks.add(new Task(new Identity(gpu, Layer.KERNEL, "kernel", Set.of(driver)), List.of(), null));
    tasks.add(
        new Task(new Identity(gpu, Layer.BANDWIDTH, "copies", Set.of(driver)), List.of(), null));
    for (int peer : setting.gpus()) {
      if (peer > gpu) {
        tasks.add(
            new Task(
                new Identity(gpu, Layer.BANDWIDTH, "peer", Set.of(driver, peer)),
                List.of(String.valueOf(peer)),
                null));
      }
    }
    if (!supply.cublas().isEmpty()) {
      tasks.add(onFiles(gpu, Layer.CUBLAS, "product", driver, supply.cublas()));
    }
    if (!supply.cudnn().isEmpty()) {
      tasks.add(onFiles(gpu, Layer.CUDNN, "convolution", driver, supply.cudnn()));
    }
    return tasks;
  }

  private static Task onFiles(
      int gpu, Layer layer, String step, TargetPath driver, List<LayerFiles.Part> parts) {
    Set<Object> inputs = new HashSet<>(Set.of(driver));
    parts.forEach(part -> inputs.add(part.real()));
    return new Task(
        new Identity(gpu, layer, step, inputs),
        parts.stream().map(part -> part.path().toString()).toList(),
        parts.get(parts.size() - 1).path());
  }

  /** The first task is the driver's, with which every child begins. */
  private void run(int gpu, List<Task> tasks) {
    Task driver = tasks.get(0);
    while (true) {
      List<Task> batch = new ArrayList<>(tasks);
      batch.removeIf(task -> !task.equals(driver) && done.containsKey(task.identity()));
      Step known = done.get(driver.identity());
      if (known != null && (batch.size() == 1 || known.status() != Step.Status.PASSED)) {
        batch.forEach(
            task ->
                done.putIfAbsent(task.identity(), Step.skipped(task.identity().step(), "driver")));
        return;
      }
      List<Step> steps = launch(gpu, batch);
      for (int i = 0; i < steps.size(); i++) {
        done.put(batch.get(i).identity(), steps.get(i));
      }
      if (steps.get(0).status() == Step.Status.HUNG && setting.gpus().size() == 1) {
        supervisor.abandon();
      }
    }
  }

  private List<Step> launch(int gpu, List<Task> batch) {
    List<String> command = new ArrayList<>(OwnJvm.command(CHILD));
    command.add(String.valueOf(gpu));
    for (Task task : batch) {
      command.add("--" + task.identity().step());
      command.addAll(task.operands());
    }
    List<Step> steps =
        Child.run(
                supervisor,
                new Child.Launch(
                    Text.of("verify.gpu", gpu),
                    command,
                    OwnJvm.variables(setting.variables()),
                    "",
                    NOT_STARTED,
                    setting.patience(STEP_SECONDS)))
            .steps();
    Step first = steps.get(0);
    // A JVM that does not come up says nothing about the driver.
    return first.name().equals(NOT_STARTED) && first.status().isFailure()
        ? List.of(Step.skipped("context", "no-start", requireNonNull(first.detail())))
        : steps;
  }
}
