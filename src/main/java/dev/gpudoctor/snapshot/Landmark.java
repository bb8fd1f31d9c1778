package dev.gpudoctor.snapshot;

import java.util.List;
import java.util.stream.Stream;

/** Something whose presence on a Linux system tells how it is set up, and where it may be. */
public enum Landmark {
  CONTROL_NODE("/dev/nvidiactl"),
  MEMORY_NODE("/dev/nvidia-uvm"),
  /** The set-uid helper through which any user loads the modules and makes the nodes. */
  NODE_HELPER("/usr/bin/nvidia-modprobe /usr/sbin/nvidia-modprobe /sbin/ub-device-create"),
  CONTAINER("/.dockerenv /run/.containerenv /.singularity.d"),
  JETSON("/etc/nv_tegra_release"),
  DKMS("/usr/sbin/dkms /usr/bin/dkms"),
  /** Fedora's module builder, which also runs at boot. */
  AKMODS("/usr/sbin/akmods"),
  FABRIC_MANAGER("/usr/bin/nv-fabricmanager /usr/local/bin/nv-fabricmanager"),
  DOCKER("/usr/bin/dockerd /usr/sbin/dockerd /usr/bin/docker /usr/local/bin/dockerd"),
  CONTAINER_TOOLKIT(
      "/usr/bin/nvidia-container-runtime-hook /usr/bin/nvidia-container-runtime /usr/bin/nvidia-ctk"
          + " /usr/local/bin/nvidia-ctk /usr/local/nvidia/toolkit /etc/cdi/nvidia.yaml"),
  SLURM("/usr/bin/srun /usr/local/bin/srun /etc/slurm/slurm.conf");

  private final String places;

  Landmark(String places) {
    this.places = places;
  }

  public List<TargetPath> places() {
    return Stream.of(places.split(" ")).map(TargetPath::of).toList();
  }
}
