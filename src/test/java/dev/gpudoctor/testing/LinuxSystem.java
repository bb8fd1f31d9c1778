package dev.gpudoctor.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.snapshot.Fact;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The kernel's side of a fake machine: modules, device nodes, Secure Boot and the driver's moods.
 */
public final class LinuxSystem {
  public static final String KERNEL = "6.5.0-41-generic";

  private LinuxSystem() {}

  /** A machine whose driver works, with its DKMS module and its device nodes. */
  public static FakeMachine working(Path root, String gpu, String driver) {
    FakeMachine machine = new FakeMachine(root).gpu(gpu).driver(driver);
    kernel(machine, KERNEL, true);
    return machine
        .file("/usr/sbin/dkms", "")
        .file("/var/lib/dkms/nvidia/" + driver + "/source", "")
        .file("/dev/nvidiactl", "")
        .file("/dev/nvidia-uvm", "")
        .file("/proc/modules", "nvidia_uvm 1 0\nnvidia 2 1\n");
  }

  /** As {@link #working}, with the kernel module not running. */
  public static FakeMachine idle(Path root, String gpu, String driver) {
    FakeMachine machine =
        working(root, gpu, driver)
            .remove("/proc/driver")
            .remove("/dev")
            .file("/proc/modules", "ext4 1 0\n");
    smiSays(
        machine, "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.");
    return cuInitGives(machine, 100);
  }

  public static FakeMachine kernel(FakeMachine machine, String release, boolean withModule) {
    String folder = "/usr/lib/modules/" + release;
    machine
        .remove(folder)
        .file(folder + "/modules.dep", "kernel/drivers/video/fbdev/nvidia/nvidiafb.ko: a.ko\n")
        .file("/boot/vmlinuz-" + release, "");
    return withModule
        ? machine
            .file(folder + "/updates/dkms/nvidia.ko.zst", "")
            .file(folder + "/build/Makefile", "")
        : machine;
  }

  public static FakeMachine smiSays(FakeMachine machine, String text) {
    return machine.program("/usr/bin/nvidia-smi", unused -> Fact.of(text + "\n"));
  }

  public static FakeMachine cuInitGives(FakeMachine machine, int code, String... lines) {
    machine.host.driverChild =
        unused ->
            Fact.of(
                "loaded=yes\nresult=" + code + "\n" + String.join("\n", lines) + "\ndone=yes\n");
    return machine;
  }

  public static FakeMachine secureBoot(FakeMachine machine, boolean enrolled) {
    return machine
        .file(
            "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
            new byte[] {6, 0, 0, 0, 1})
        .file("/var/lib/shim-signed/mok/MOK.der", "our certificate")
        .file(
            "/sys/firmware/efi/mok-variables/MokListRT",
            "the vendor's, " + (enrolled ? "our certificate" : ""));
  }

  public static FakeMachine debianPackage(FakeMachine machine, String name, String version) {
    return machine.file(
        "/var/lib/dpkg/status",
        "Package: " + name + "\nStatus: install ok installed\nVersion: " + version + "\n\n");
  }

  public static FakeMachine gcc(FakeMachine machine, String version) {
    return machine.program(
        "/usr/bin/gcc",
        unused -> Fact.of("gcc (Ubuntu " + version + "-1ubuntu1) " + version + "\n"));
  }

  /** Makes nvidia-smi also tell each GPU's used memory, held by a process on the first. */
  public static FakeMachine memoryUsed(FakeMachine machine, int... mebibytes) {
    Function<List<String>, Fact<String>> plain = machine.host.programs.get("/usr/bin/nvidia-smi");
    StringBuilder rows =
        new StringBuilder("uuid, memory.used [MiB], memory.free [MiB], utilization.gpu [%]\n");
    for (int i = 0; i < mebibytes.length; i++) {
      rows.append(
          uuid(i) + ", " + mebibytes[i] + " MiB, " + (24576 - mebibytes[i]) + " MiB, 0 %\n");
    }
    String users =
        "gpu_uuid, pid, used_gpu_memory [MiB], process_name\n"
            + uuid(0)
            + ", 4242, "
            + mebibytes[0]
            + " MiB, /srv/env/bin/python --token=hunter2\n";
    return machine.program(
        "/usr/bin/nvidia-smi",
        words ->
            words.toString().contains("memory.used")
                ? Fact.of(rows.toString())
                : words.toString().contains("compute-apps") ? Fact.of(users) : plain.apply(words));
  }

  public static String uuid(int index) {
    return "GPU-" + (index + 1) + "a2b3c4d-5e6f-7081-92a3-b4c5d6e7f809";
  }

  /** A real program on this machine's PATH; the test is skipped without it. */
  public static String realProgram(String name) {
    Optional<Path> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(folder -> Path.of(folder, name))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(found.isPresent(), name + " is not installed");
    return found.orElseThrow().toString();
  }
}
