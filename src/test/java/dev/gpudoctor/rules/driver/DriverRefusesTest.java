package dev.gpudoctor.rules.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.testing.Elf;
import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.LinuxSystem;
import dev.gpudoctor.testing.Report;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriverRefusesTest {
  private static final String COMPAT = "/usr/local/cuda-13.0/compat";

  @TempDir Path root;
  private FakeMachine machine;

  @BeforeEach
  void working() {
    machine = LinuxSystem.working(root, "Tesla T4", "550.54.14");
  }

  @Test
  void theMemoryModule() {
    machine.remove("/dev/nvidia-uvm").file("/proc/modules", "nvidia 1 0\n");
    assertThat(
            LinuxSystem.cuInitGives(machine, 999)
                .check()
                .hasOnlyError("driver-not-loaded")
                .commands())
        .contains("sudo modprobe nvidia_uvm");
    machine.check("--static").hasOnlyError("driver-not-loaded");
    machine.file("/usr/bin/nvidia-modprobe", "").check("--static").isQuiet();
    assertThat(
            machine
                .file("/proc/modules", "nvidia_uvm 1 0\n")
                .check()
                .hasOnlyError("gpu-not-exposed")
                .commands())
        .containsExactly("sudo nvidia-modprobe -u -c 0");
  }

  @Test
  void aNodeThatThisUserMayNotOpen() {
    LinuxSystem.cuInitGives(machine, 100, "closedNode=/dev/nvidiactl", "closedGroup=video");
    assertThat(machine.check().hasOnlyError("gpu-not-exposed").first())
        .contains("join the group video", "/dev/nvidiactl");
    LinuxSystem.smiSays(machine, "Failed to initialize NVML: Insufficient Permissions")
        .check("--static")
        .hasOnlyError("gpu-not-exposed");
  }

  @Test
  void fabricManagerMustHaveTheDriversVersion() {
    machine
        .file("/proc/driver/nvidia-nvswitch/devices/0000:05:00.0", "")
        .check("--static")
        .hasOnlyError("fabric-manager-missing");
    machine.file("/usr/bin/nv-fabricmanager", "").check("--static").isQuiet();
    assertThat(LinuxSystem.cuInitGives(machine, 802).check().commands())
        .containsExactly("sudo systemctl enable --now nvidia-fabricmanager");
    assertThat(
            LinuxSystem.debianPackage(machine, "nvidia-fabricmanager-550", "550.90.07-1")
                .check()
                .hasOnlyError("fabric-manager-missing")
                .first())
        .contains("nvidia-fabricmanager-550=550.54.14-*", "550.90.07");
  }

  @Test
  void aGpuOffTheBusWithItsXid() {
    machine.file(
        "/var/log/kern.log",
        "NVRM: Xid (PCI:0000:01:00): 31, pid=1\nLinux version 6.5\nNVRM: Xid (PCI:0000:01:00): 79, pid=7, name=private, GPU has fallen off the bus.\n");
    machine.check().isQuiet();
    Report report = LinuxSystem.cuInitGives(machine, 999).check().hasOnlyError("gpu-faulted");
    assertThat(report.first()).contains("fallen off the bus", "Xid (PCI:0000:01:00): 79");
    assertThat(report.json().toString()).doesNotContain("private", "): 31");
    machine.host.denied.add("/var/log");
    assertThat(machine.check().hasOnlyError("gpu-faulted").first())
        .contains("not readable by this user");
  }

  @Test
  void aHungDriverIsNotAPass() {
    machine.venv("/srv/venv", "3.11").torch("2.5.1+cu124");
    Supplier<Fact<String>> hang =
        () -> new Deadline(Duration.ofSeconds(20)).await(new FutureTask<>(() -> ""));
    machine.program("/usr/bin/nvidia-smi", unused -> hang.get()).host.driverChild =
        unused -> hang.get();
    Report report = machine.check("--timeout", "2");
    report.hasOnlyError("driver-unresponsive");
    assertThat(report.gpu("torch")).isEqualTo("unknown");
    assertThat(report.notChecked()).contains("cuInit", "nvidia-smi");
  }

  @Test
  void anUpgradeWaitsForARebootUnlessNoModuleWasBuilt() {
    machine
        .driver("580.95.05")
        .file(
            "/proc/driver/nvidia/version",
            "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.14  Mon\n");
    LinuxSystem.cuInitGives(
        LinuxSystem.smiSays(machine, "Failed to initialize NVML: Driver/library version mismatch"),
        803);
    assertThat(machine.check().hasOnlyError("driver-version-mismatch").commands())
        .containsExactly("sudo apt-get install nvidia-driver-580-open");
    assertThat(machine.file("/var/lib/dkms/nvidia/580.95.05/source", "").check().commands())
        .containsExactly("sudo reboot");
  }

  @Test
  void aStubOnTheLibraryPath() {
    String stubs = "/usr/local/cuda-12.4/lib64/stubs";
    machine.toolkit("12.4").env("LD_LIBRARY_PATH", stubs).check().isQuiet();
    assertThat(
            machine
                .link(stubs + "/libcuda.so.1", "libcuda.so")
                .check()
                .hasOnlyError("stub-library-loaded")
                .commands())
        .containsExactly("unset LD_LIBRARY_PATH");
  }

  private void compat(FakeMachine on, String version) {
    on.toolkit("13.0")
        .library(COMPAT + "/libcuda.so." + version, Elf.library("libcuda.so.1"))
        .link(COMPAT + "/libcuda.so.1", "libcuda.so." + version);
  }

  @Test
  void aLaterMinorRunsAndALaterMajorNeedsTheCompatLibrary() {
    machine.venv("/srv/minor", "3.11").torch("2.7.1+cu128");
    machine.check().isQuiet();
    machine.venv("/srv/major", "3.11").torch("2.9.0+cu130");
    compat(machine, "580.95.05");
    assertThat(machine.check().hasOnlyError("driver-too-old").commands().get(0))
        .startsWith("export LD_LIBRARY_PATH=" + COMPAT);
    machine.env("LD_LIBRARY_PATH", COMPAT).check("--static").isQuiet();
  }

  @ParameterizedTest
  @CsvSource({"GeForce RTX 4090, 580.95.05, 804", "Tesla T4, 535.54.03, 803"})
  void aCompatLibraryThatDoesNotFit(String gpu, String version, int code) {
    FakeMachine other =
        LinuxSystem.working(root.resolve("other"), gpu, "550.54.14").env("LD_LIBRARY_PATH", COMPAT);
    compat(other, version);
    LinuxSystem.cuInitGives(other, code, "library=" + COMPAT + "/libcuda.so." + version);
    assertThat(other.check().hasOnlyError("driver-version-mismatch").commands())
        .containsExactly("unset LD_LIBRARY_PATH");
    other.check("--static").hasOnlyError("driver-version-mismatch");
  }

  @ParameterizedTest
  @CsvSource({
    "/.dockerenv, --gpus all",
    "/run/.containerenv, nvidia.com/gpu=all",
    "/run/secrets/kubernetes.io/x, nvidia.com/gpu: 1",
    "/.singularity.d/env, --nv"
  })
  void eachContainerGetsItsOwnOptionAndNoDriver(String marker, String option) {
    machine.file(marker, "").check().isQuiet();
    machine
        .remove("/dev")
        .remove("/usr/bin/nvidia-smi")
        .remove(FakeMachine.SYSTEM_LIBS + "/libcuda.so.1");
    machine.host.driverChild = unused -> Fact.of("loadError=none\ndone=yes\n");
    Report report = machine.check().hasOnlyError("gpu-not-exposed");
    assertThat(report.first()).contains(option);
    assertThat(report.commands()).isEmpty();
  }

  @Test
  void aContainerWithoutTheComputeCapability() {
    machine
        .file("/.dockerenv", "")
        .env("NVIDIA_DRIVER_CAPABILITIES", "utility")
        .remove(FakeMachine.SYSTEM_LIBS + "/libcuda.so.1");
    machine.host.driverChild = unused -> Fact.of("loadError=none\ndone=yes\n");
    assertThat(machine.check().hasOnlyError("gpu-not-exposed").first()).contains("compute,utility");
  }

  @Test
  void theImagesRequirement() {
    machine
        .file("/.dockerenv", "")
        .env("NVIDIA_REQUIRE_CUDA", "cuda>=13.0 brand=tesla,driver>=550,driver<551")
        .check()
        .isQuiet();
    Report report =
        machine
            .env("NVIDIA_REQUIRE_CUDA", "cuda>=13.0 brand=tesla,driver>=535,driver<536")
            .check()
            .hasOnlyError("driver-too-old");
    assertThat(report.first()).contains("on the host");
    assertThat(report.commands()).isEmpty();
  }

  @Test
  void aSlurmJobIsNeverToldToUnsetTheMask() {
    machine.env("SLURM_JOB_ID", "7").env("CUDA_VISIBLE_DEVICES", "NoDevFiles");
    assertThat(machine.check().hasOnlyError("gpu-not-exposed").commands())
        .containsExactly("srun --gres=gpu:1 --pty bash");
    machine.env("SLURM_JOB_GPUS", "3").env("CUDA_VISIBLE_DEVICES", "0").check().isQuiet();
    assertThat(
            machine.env("CUDA_VISIBLE_DEVICES", "3").check().hasOnlyError("gpu-hidden").commands())
        .isEmpty();
    LinuxSystem.cuInitGives(machine.env("SLURM_JOB_GPUS", null), 100)
        .check()
        .hasOnlyError("gpu-not-exposed");
  }

  @Test
  void dockerWithoutTheContainerToolkit() {
    assertThat(machine.file("/usr/bin/dockerd", "").check().notes())
        .containsExactly("container-toolkit-missing");
    assertThat(machine.file("/usr/bin/nvidia-ctk", "").check().isQuiet().notes()).isEmpty();
  }

  @Test
  void heldMemoryNamesTheProcessAndNotItsArguments() {
    machine.venv("/srv/venv", "3.11").torch("2.5.1+cu124");
    LinuxSystem.memoryUsed(machine, 900).check().isQuiet();
    Report report = LinuxSystem.memoryUsed(machine, 24400).check();
    assertThat(report.warnings()).containsExactly("gpu-memory-exhausted");
    assertThat(report.first())
        .contains("python (process 4242, 24400 MiB)", "set_per_process_memory_fraction");
    assertThat(report.json().toString()).doesNotContain("hunter2");
  }
}
