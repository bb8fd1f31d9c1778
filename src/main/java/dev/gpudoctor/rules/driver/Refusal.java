package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.Devices;
import dev.gpudoctor.analysis.gpu.DriverState;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.InitCodes;
import dev.gpudoctor.shell.Distro;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.KernelFacts;
import dev.gpudoctor.snapshot.Landmark;
import dev.gpudoctor.snapshot.LinuxFacts;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Why a running Linux driver does not start CUDA. */
final class Refusal {

  private static final int NOT_READY = 802;
  private static final int FIRST_WITH_PLAIN_FABRIC_NAME = 580;

  private final Analysis analysis;
  private final Snapshot snapshot;
  private final LinuxFacts linux;
  private final KernelFacts kernel;
  private final String complaint;

  Refusal(Analysis analysis) {
    this.analysis = analysis;
    this.snapshot = analysis.snapshot();
    this.linux = snapshot.linuxOrUnknown();
    this.kernel = snapshot.kernelOrUnknown();
    this.complaint = String.valueOf(analysis.driver().smiFailure());
  }

  /** The cause behind cuInit's code. */
  Finding.Builder explain(int result) {
    if (result == NOT_READY) {
      return fabricManager();
    }
    Finding.Builder known = evident();
    if (known != null) {
      return known;
    }
    if (result == InitCodes.NO_DEVICE && Withheld.isJobWithoutGpu(snapshot)) {
      return Withheld.byScheduler();
    }
    if (snapshot.isContainer()
        && (result == InitCodes.NO_DEVICE || linux.lacks(Landmark.CONTROL_NODE))) {
      return Withheld.byContainer(snapshot);
    }
    if (result != InitCodes.NO_DEVICE && lacksMemoryModule()) {
      return memoryModule();
    }
    // nvidia-smi opens the same node, so where it lists a GPU the node is not the cause.
    if (linux.lacks(Landmark.CONTROL_NODE)
        && !snapshot.driver().smi().map(smi -> !smi.gpus().isEmpty()).orElse(false)) {
      return nodes(Landmark.CONTROL_NODE);
    }
    if (result != InitCodes.NO_DEVICE || logged("RmInitAdapter") != null) {
      return faulted(
          "driver.faulted",
          Action.Advice.of(
              Text.of("driver.faulted.fix"),
              Command.asRoot("modprobe", "-r", "nvidia_uvm"),
              Command.asRoot("modprobe", "nvidia_uvm")));
    }
    if (analysis.devices().all().stream().anyMatch(Gpu::mig)
        && snapshot.driver().usage().stream().allMatch(gpu -> gpu.instances().isEmpty())) {
      return notExposed(
          "driver.mig",
          Action.Advice.of(Text.of("driver.mig.fix"), Command.run("nvidia-smi", "mig", "-lgip")));
    }
    return notExposed("driver.no-device", Action.Advice.of(Text.of("driver.no-device.fix")));
  }

  /** A refusal that the files and nvidia-smi make certain, where the driver was not asked. */
  Finding.@Nullable Builder foreseen() {
    Finding.Builder known =
        snapshot.driver().smi().map(smi -> smi.gpus().isEmpty()).orElse(true) ? evident() : null;
    if (known != null || DriverState.versionOf(analysis.driver().library().winner()) == null) {
      return known;
    }
    if (Withheld.isJobWithoutGpu(snapshot)
        && complaint.contains("No devices")
        && snapshot.variable(Devices.MASK) == null) {
      return Withheld.byScheduler();
    }
    if (snapshot.isContainer()) {
      return null;
    }
    if (kernel.nvswitch() && linux.lacks(Landmark.FABRIC_MANAGER)) {
      return fabricManager();
    }
    // With the helper, the first CUDA program loads the module by itself.
    return lacksMemoryModule()
            && linux.lacks(Landmark.NODE_HELPER)
            && !snapshot.machine().administrator()
        ? memoryModule()
        : null;
  }

  private Finding.@Nullable Builder evident() {
    DriverFacts.ClosedNode closed =
        snapshot.driver().answers().orElse(List.of()).stream()
            .map(DriverFacts.Answer::closedNode)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    // Slurm closes the nodes of the GPUs that are not the job's.
    if ((closed != null || complaint.contains("Insufficient Permissions"))
        && !snapshot.isSlurmJob()) {
      return closed == null || closed.group().equals("root")
          ? notExposed("driver.closed", Action.Advice.of(Text.of("driver.closed.fix.mode")))
              .evidence("in", closed == null ? null : closed.path())
          : notExposed(
                  "driver.closed",
                  Action.Advice.of(
                      Text.of("driver.closed.fix", closed.group()),
                      Command.run(
                          "sh",
                          "-c",
                          "sudo usermod -aG \"$1\" \"$(id -un)\"",
                          "-",
                          closed.group())))
              .evidence("in", closed.path());
    }
    if (complaint.contains("Unable to determine the device handle")
        || logged("fallen off") != null) {
      return faulted("driver.off-bus", Action.Advice.of(Text.of("driver.off-bus.fix")));
    }
    return DriverUnfit.forEveryGpu(analysis);
  }

  private boolean lacksMemoryModule() {
    return linux.has(Landmark.CONTROL_NODE) && linux.lacks(Landmark.MEMORY_NODE);
  }

  private Finding.Builder memoryModule() {
    if (kernel.loaded().orElse(List.of()).contains("nvidia_uvm")) {
      return nodes(Landmark.MEMORY_NODE);
    }
    return Finding.error(FindingId.DRIVER_NOT_LOADED, Subject.DRIVER, Text.of("driver.uvm"))
        .remedy(
            shared(
                Action.Advice.of(
                    Text.of("driver.uvm.fix"),
                    Command.asRoot("modprobe", "nvidia_uvm"),
                    makeNodes())));
  }

  private Finding.Builder nodes(Landmark missing) {
    return notExposed("driver.nodes", Action.Advice.of(Text.of("driver.nodes.fix"), makeNodes()))
        .evidence("missing", missing.places().get(0));
  }

  /** nvidia-smi makes the nodes too when root runs it, but not the memory module's. */
  private Command makeNodes() {
    Command install =
        linux.lacks(Landmark.NODE_HELPER)
            ? new Distro(snapshot).install(List.of("nvidia-modprobe"))
            : null;
    return install != null ? install : Command.asRoot("nvidia-modprobe", "-u", "-c", "0");
  }

  private Finding.Builder fabricManager() {
    Version driver = analysis.driver().running();
    String installed =
        kernel.troubleOrUnknown().packages().entrySet().stream()
            .filter(each -> each.getKey().matches("nvidia-fabricmanager(-\\d+)?"))
            .map(each -> each.getValue().split("-")[0])
            .findFirst()
            .orElse(null);
    List<Command> commands = new ArrayList<>();
    if (driver != null
        && (linux.lacks(Landmark.FABRIC_MANAGER)
            || (installed != null && !installed.equals(driver.toString())))) {
      Distro distro = new Distro(snapshot);
      boolean plain = driver.major() >= FIRST_WITH_PLAIN_FABRIC_NAME;
      commands.addAll(
          distro.fromNvidia(
              List.of(
                  distro.manager() == Distro.Manager.APT
                      ? "nvidia-fabricmanager"
                          + (plain ? "" : "-" + driver.major())
                          + "="
                          + driver
                          + "-*"
                      : (plain ? "nvidia-fabricmanager-" : "nvidia-fabric-manager-") + driver)));
    }
    commands.add(Command.asRoot("systemctl", "enable", "--now", "nvidia-fabricmanager"));
    return Finding.error(FindingId.FABRIC_MANAGER_MISSING, Subject.DRIVER, Text.of("driver.fabric"))
        .evidence("driver", driver)
        .evidence("installed", installed == null ? null : "nvidia-fabricmanager " + installed)
        .remedy(shared(new Action.Advice(Text.of("driver.fabric.fix", driver), commands)));
  }

  private Finding.Builder faulted(String title, Action.Advice fix) {
    String line =
        Objects.requireNonNullElse(
            logged("Xid"), Objects.requireNonNullElse(logged("RmInitAdapter"), ""));
    return Finding.error(FindingId.GPU_FAULTED, Subject.GPU, Text.of(title))
        .evidence(
            "driver.label.log",
            !line.isEmpty()
                ? line
                : kernel.troubleOrUnknown().log().isPresent() ? null : Text.of("driver.log.closed"))
        .remedy(shared(fix));
  }

  private Finding.Builder notExposed(String title, Action.Advice fix) {
    return Finding.error(FindingId.GPU_NOT_EXPOSED, Subject.GPU, Text.of(title))
        .remedy(shared(fix));
  }

  private Action shared(Action.Advice fix) {
    return Withheld.unlessShared(snapshot, fix);
  }

  private @Nullable String logged(String words) {
    return kernel.troubleOrUnknown().logged(words);
  }
}
