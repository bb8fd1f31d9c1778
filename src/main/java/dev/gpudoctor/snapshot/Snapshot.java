package dev.gpudoctor.snapshot;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that was read from a machine: inputs, never conclusions. Reports store it, so a component may
 * be added (nullable, or a collection) but never renamed or given another meaning.
 *
 * @param variables the allow-listed variables only
 * @param compilers the host compilers, the one that nvcc would call first
 * @param skipped probes that gave no answer, with the reason
 */
public record Snapshot(
    Machine machine,
    Map<String, String> variables,
    DriverFacts driver,
    List<Toolkit> toolkits,
    List<CudnnHeader> cudnnHeaders,
    List<PythonEnvironment> environments,
    LibraryFacts libraries,
    @Nullable LinuxFacts linux,
    @Nullable WindowsFacts windows,
    @Nullable MatlabFacts matlab,
    List<HostCompiler> compilers,
    Map<String, String> skipped) {

  /** Names of probes, under which {@link #skipped} holds their reasons. */
  public static final String PYTHON = "python";

  public static final String LIBRARIES = "libraries";
  public static final String TOOLKITS = "toolkits";

  public Os os() {
    return machine.os();
  }

  /**
   * Whether it was typed in and not probed: then what is left out is unknown, and there are no real
   * files.
   */
  public boolean isDescribed() {
    return machine.onPaper();
  }

  public boolean hasManyEnvironments() {
    return environments.size() > 1 && !isDescribed();
  }

  /** The toolkit whose nvcc a build would run. */
  public @Nullable Toolkit activeToolkit() {
    return Toolkit.active(toolkits);
  }

  public LinuxFacts linuxOrUnknown() {
    return linux == null ? LinuxFacts.UNKNOWN : linux;
  }

  public KernelFacts kernelOrUnknown() {
    return Objects.requireNonNullElse(linuxOrUnknown().kernel(), KernelFacts.UNKNOWN);
  }

  /** Whether the driver belongs to a host outside the examined system. */
  public boolean isContainer() {
    return machine.container() || linuxOrUnknown().container() != null;
  }

  public boolean isSlurmJob() {
    return variables.containsKey("SLURM_JOB_ID");
  }

  public Snapshot withLinux(LinuxFacts changed) {
    return new Snapshot(
        machine,
        variables,
        driver,
        toolkits,
        cudnnHeaders,
        environments,
        libraries,
        changed,
        windows,
        matlab,
        compilers,
        skipped);
  }

  public @Nullable String variable(String name) {
    return variables.get(name);
  }

  public Snapshot withVariable(String name, @Nullable String value) {
    Map<String, String> changed = new TreeMap<>(variables);
    if (value == null) {
      changed.remove(name);
    } else {
      changed.put(name, value);
    }
    return with(changed, driver, environments, libraries);
  }

  public Snapshot withDriver(DriverFacts changed) {
    return with(variables, changed, environments, libraries);
  }

  public Snapshot withEnvironments(List<PythonEnvironment> changed) {
    return with(variables, driver, changed, libraries);
  }

  public Snapshot withLibraries(LibraryFacts changed) {
    return with(variables, driver, environments, changed);
  }

  private Snapshot with(
      Map<String, String> variables,
      DriverFacts driver,
      List<PythonEnvironment> environments,
      LibraryFacts libraries) {
    return new Snapshot(
        machine,
        variables,
        driver,
        toolkits,
        cudnnHeaders,
        environments,
        libraries,
        linux,
        windows,
        matlab,
        compilers,
        skipped);
  }
}
