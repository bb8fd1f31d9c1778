package dev.gpudoctor.probe;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.model.CudnnHeader;
import dev.gpudoctor.model.DriverFacts;
import dev.gpudoctor.model.Fact;
import dev.gpudoctor.model.HostCompiler;
import dev.gpudoctor.model.LibraryFacts;
import dev.gpudoctor.model.Machine;
import dev.gpudoctor.model.MatlabFacts;
import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.PythonEnvironment;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.TargetPath;
import dev.gpudoctor.model.Toolkit;
import dev.gpudoctor.model.WindowsFacts;
import dev.gpudoctor.probe.driver.DriverQuestion;
import dev.gpudoctor.probe.driver.KernelProbe;
import dev.gpudoctor.probe.driver.SmiProbe;
import dev.gpudoctor.probe.libraries.LibraryProbe;
import dev.gpudoctor.probe.python.Interpreters;
import dev.gpudoctor.probe.python.PythonProbe;
import dev.gpudoctor.probe.windows.WindowsProbe;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Reads a machine into a snapshot, concurrently and within the host's deadline. */
public final class Prober {
  /**
   * What to examine.
   *
   * @param python the interpreter or environment; null for the active one
   * @param askDriver false leaves {@code cuInit} out
   */
  public record Request(@Nullable String python, @Nullable String matconvnet, boolean askDriver) {}

  private final Host host;
  private final Deadline deadline;
  private final Request request;
  private final Future<Fact<List<DriverFacts.Answer>>> answers;
  private final Map<String, String> skipped = new TreeMap<>();

  /** Puts the question to the driver at once: nothing else takes as long. */
  public Prober(Host host, Request request) {
    this.host = host;
    this.deadline = host.deadline();
    this.request = request;
    this.answers =
        Deadline.start(() -> request.askDriver() ? DriverQuestion.ask(host) : Fact.absent());
  }

  /** Everything but the driver's own answer, which {@link #complete} adds. */
  public Snapshot readFiles(Matrix matrix) {
    Future<Fact<DriverFacts.KernelModule>> module = Deadline.start(() -> KernelProbe.module(host));
    Future<Fact<List<DriverFacts.PciDevice>>> pci = Deadline.start(() -> KernelProbe.pci(host));
    Programs programs = new Programs(host);
    Future<Fact<DriverFacts.Smi>> smi = Deadline.start(() -> SmiProbe.read(host, programs));
    Future<List<Toolkit>> toolkitTask = Deadline.start(() -> ToolkitProbe.read(host, programs));
    Future<List<PythonEnvironment>> pythonTask =
        Deadline.start(() -> environments(matrix, programs));
    Future<Fact<MatlabFacts>> matlabTask = Deadline.start(() -> MatlabProbe.read(host, request));
    Machine machine = MachineProbe.read(host, programs);
    Future<Fact<WindowsFacts>> windowsTask =
        Deadline.start(
            () -> machine.os() == Os.LINUX ? Fact.absent() : WindowsProbe.read(host, machine));

    List<PythonEnvironment> environments =
        orSkipped("python", deadline.share(0.8).await(pythonTask), List.of());
    List<Toolkit> toolkits =
        orSkipped("toolkits", deadline.share(0.7).await(toolkitTask), List.of());
    Fact<LibraryFacts> read =
        deadline.await(
            Deadline.start(() -> LibraryProbe.read(host, matrix, machine, toolkits, environments)));
    LibraryFacts libraries =
        orSkipped("libraries", read, LibraryFacts.unavailable(String.valueOf(read.unavailable())));
    List<CudnnHeader> headers =
        orSkipped(
            "cudnn-headers",
            deadline.await(Deadline.start(() -> CudnnHeaderProbe.read(host, toolkits, libraries))),
            List.of());
    DriverFacts driver =
        new DriverFacts(
            deadline.awaitFact(smi),
            deadline.awaitFact(module),
            deadline.awaitFact(pci),
            Fact.absent());
    WindowsFacts windows = noted("windows", deadline.awaitFact(windowsTask)).value();
    MatlabFacts matlab = noted("matlab", deadline.awaitFact(matlabTask)).value();
    List<HostCompiler> compilers = windows == null ? List.of() : windows.compilers();
    return new Snapshot(
        machine,
        VariableProbe.read(host, matrix),
        driver,
        toolkits,
        headers,
        environments,
        libraries,
        null,
        windows,
        matlab,
        compilers,
        skipped);
  }

  public boolean isDriverPending() {
    return !answers.isDone();
  }

  public Snapshot complete(Snapshot files) {
    DriverFacts driver = files.driver();
    return files.withDriver(
        new DriverFacts(
            driver.smi(), driver.kernelModule(), driver.pci(), deadline.awaitFact(answers)));
  }

  private List<PythonEnvironment> environments(Matrix matrix, Programs programs) {
    String named = request.python();
    List<TargetPath> executables =
        named == null
            ? Interpreters.active(host, programs)
            : List.of(Interpreters.named(host, programs, named));
    return new PythonProbe(host, matrix).likeliest(executables);
  }

  private <T> T orSkipped(String probe, Fact<T> result, T nothing) {
    return noted(probe, result).orElse(nothing);
  }

  private <T> Fact<T> noted(String probe, Fact<T> result) {
    if (result.unavailable() != null) {
      skipped.put(probe, result.unavailable().replaceFirst("^(java\\.io\\.\\w+: )+", ""));
    }
    return result;
  }
}
