package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.shell.Distro;
import dev.gpudoctor.snapshot.DriverFacts;
import dev.gpudoctor.snapshot.KernelFacts;
import dev.gpudoctor.snapshot.Landmark;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Why a driver that suits the GPU is installed and its kernel module is not running. */
final class IdleModule {
  private static final String NOUVEAU_FILE = "/etc/modprobe.d/blacklist-nouveau.conf";

  private final Snapshot snapshot;
  private final KernelFacts kernel;
  private final KernelFacts.Trouble trouble;

  IdleModule(Analysis analysis) {
    this.snapshot = analysis.snapshot();
    this.kernel = snapshot.kernelOrUnknown();
    this.trouble = kernel.troubleOrUnknown();
  }

  /** The other driver that holds the card. */
  static @Nullable String rival(Snapshot snapshot) {
    return Stream.concat(
            snapshot.driver().pci().orElse(List.of()).stream()
                .map(DriverFacts.PciDevice::boundDriver),
            snapshot.kernelOrUnknown().loaded().orElse(List.of()).stream())
        .filter(
            name -> "nouveau".equals(name) || "NovaCore".equals(name) || "nova_core".equals(name))
        .findFirst()
        .orElse(null);
  }

  /**
   * nouveau takes the card wherever NVIDIA's module cannot, so it is blamed after the sure causes.
   */
  Finding.Builder explain() {
    KernelFacts.Installed running = kernel.running().value();
    KernelFacts.Installed next = kernel.next();
    boolean noModule = running != null && running.module().isAbsent();
    if (kernel.running().isAbsent() || (noModule && next != null && next.module().isPresent())) {
      return finding(
              Text.of("driver.old-kernel", snapshot.machine().kernel()),
              Text.of("driver.old-kernel.fix"),
              List.of(Command.asRoot("reboot")))
          .evidence("driver.label.next-kernel", next == null ? null : next.release());
    }
    if (running != null && noModule) {
      return Finding.error(
              FindingId.DRIVER_NOT_LOADED,
              Subject.DRIVER,
              Text.of("driver.no-module", running.release()))
          .evidence("why", running.headers() ? null : Text.of("driver.no-headers"))
          .remedy(build(snapshot, running));
    }
    String rejected =
        trouble.logged("is rejected") != null
            ? trouble.logged("is rejected")
            : trouble.logged("is restricted");
    if (rejected != null
        || (mayBeRefused() && Objects.equals(trouble.keyEnrolled().value(), false))) {
      return secureBoot("driver.secure-boot").evidence("driver.label.log", rejected);
    }
    TargetPath blacklist = trouble.blacklisted().get("nvidia");
    if (blacklist != null) {
      return finding(
              Text.of("driver.blacklisted"),
              Text.of("driver.blacklisted.fix"),
              blacklist.name().equals("blacklist-nvidia.conf")
                      && !blacklist.isWithin(TargetPath.of("/etc"))
                  ? List.of(Command.asRoot("prime-select", "on-demand"))
                  : thenRebuild(List.of(liftBan(blacklist))))
          .evidence("in", blacklist);
    }
    String rival = rival(snapshot);
    if (rival != null) {
      String module = rival.equals("nouveau") ? rival : "nova_core";
      TargetPath known = trouble.blacklisted().get(module);
      return finding(
          Text.of("driver.nouveau", module),
          Text.of(
              known == null ? "driver.nouveau.fix" : "driver.nouveau.fix.listed", module, known),
          thenRebuild(
              known != null
                  ? List.of()
                  : List.of(
                      Command.asRoot(
                          "sh",
                          "-c",
                          "(echo blacklist "
                              + module
                              + "; echo options nouveau modeset=0) >> "
                              + NOUVEAU_FILE))));
    }
    if (mayBeRefused()) {
      return secureBoot("driver.secure-boot.likely");
    }
    return finding(
            Text.of("driver.not-loaded"),
            Text.of("driver.not-loaded.fix"),
            List.of(Command.asRoot("modprobe", "nvidia")))
        .evidence("driver.label.log", trouble.logged("fallen off"));
  }

  /** The file may ban other modules too. modprobe does not read the copy, by its ending. */
  private static Command liftBan(TargetPath file) {
    String ban = "^\\s*(blacklist|alias|install)\\s+nvidia(\\s+off|\\s+\\S*/(false|true))?\\s*$";
    return new Command.Sequence(
        List.of(
            Command.asRoot("cp", "-p", "--backup=numbered", file, file + ".bak"),
            Command.asRoot("sed", "-E", "-i", "--follow-symlinks", "s@" + ban + "@#&@", file)));
  }

  /** Builds the module for a kernel, or where nothing here can, installs the driver anew. */
  static Action build(Snapshot snapshot, KernelFacts.Installed target) {
    boolean akmods = snapshot.linuxOrUnknown().has(Landmark.AKMODS);
    boolean dkms =
        snapshot.linuxOrUnknown().has(Landmark.DKMS)
            || !snapshot.kernelOrUnknown().dkms().isEmpty();
    List<Command> commands =
        new ArrayList<>(
            target.headers() ? List.of() : new Distro(snapshot).headers(target.release()));
    if (akmods || dkms) {
      commands.add(
          akmods
              ? Command.asRoot("akmods", "--force", "--kernels", target.release())
              : Command.asRoot("dkms", "autoinstall", "-k", target.release()));
    }
    return Withheld.unlessShared(
        snapshot,
        new Action.Advice(
            Text.of(
                akmods || dkms ? "driver.no-module.fix" : "driver.no-module.fix.reinstall",
                target.release()),
            commands));
  }

  /** The modules that a distribution ships ready-built carry its own signature. */
  private boolean mayBeRefused() {
    String file =
        String.valueOf(kernel.running().map(installed -> installed.module().value()).value());
    return trouble.secureBoot().orElse(false)
        && !trouble.keyEnrolled().orElse(false)
        && !file.contains("/kernel/nvidia-");
  }

  private Finding.Builder secureBoot(String title) {
    TargetPath key = trouble.key();
    List<Command> commands =
        key != null
            ? List.of(Command.asRoot("mokutil", "--import", key))
            : snapshot.machine().distribution().contains("ubuntu")
                ? List.of(
                    Command.asRoot("update-secureboot-policy", "--new-key"),
                    Command.asRoot("mokutil", "--import", "/var/lib/shim-signed/mok/MOK.der"))
                : List.of();
    return finding(
            Text.of(title),
            Text.of(key == null ? "driver.secure-boot.fix.no-key" : "driver.secure-boot.fix"),
            commands)
        .evidence("driver.label.key", key);
  }

  private List<Command> thenRebuild(List<Command> first) {
    return Stream.concat(first.stream(), new Distro(snapshot).rebuildInitramfs().stream()).toList();
  }

  private Finding.Builder finding(Text title, Text fix, List<Command> commands) {
    return Finding.error(FindingId.DRIVER_NOT_LOADED, Subject.DRIVER, title)
        .remedy(Withheld.unlessShared(snapshot, new Action.Advice(fix, commands)));
  }
}
