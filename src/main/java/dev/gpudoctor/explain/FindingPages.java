package dev.gpudoctor.explain;

import dev.gpudoctor.model.Text;
import java.util.List;

/** The page of each finding id. Their words are in the finding bundle. */
public final class FindingPages {
  /** From the hardware up. */
  public static final List<String> IDS =
      List.of(
          """
          gpu-missing gpu-not-exposed gpu-hidden gpu-faulted gpu-too-new gpu-too-old
          gpu-memory-exhausted host-memory-exhausted cpu-unsupported
          driver-missing driver-not-loaded driver-version-mismatch driver-too-old driver-drops-gpu driver-unresponsive
          ptx-too-new fabric-manager-missing wsl-linux-driver apt-key-outdated container-toolkit-missing pip-mismatch
          library-missing library-not-on-path library-shadowed library-damaged library-too-old
          stub-library-loaded cudnn-version-mismatch cudnn-cuda-mismatch
          toolkit-incomplete toolkit-mismatch compiler-unsupported vs-integration-missing
          setting-invalid setting-disables-gpu
          cpu-only-build windows-gpu-unsupported python-unsupported package-conflict
          layer-failed layer-crashed layer-hung wrong-result cpu-fallback pcie-link-narrow
          library-mispredicted matconvnet-build check-incomplete requirement-unmet harmless"""
              .split("\\s"));

  private FindingPages() {}

  public static Text meaning(String id) {
    return Text.of("finding." + id);
  }

  public static Text detection(String id) {
    return Text.of("finding." + id + ".detected");
  }

  public static Text fix(String id) {
    return Text.of("finding." + id + ".fix");
  }
}
