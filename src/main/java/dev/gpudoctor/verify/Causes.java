package dev.gpudoctor.verify;

import dev.gpudoctor.model.Finding;
import dev.gpudoctor.model.Severity;
import dev.gpudoctor.rules.Wording;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/** Which known findings can explain a failure. */
final class Causes {
  static final String MEMORY_ID = "gpu-memory-exhausted";
  static final Pattern OUT_OF_MEMORY =
      Pattern.compile(
          "(?i)out.?of.?memory|ALLOC(ATION)?_FAILED|MemoryAllocation|RESOURCE_?EXHAUSTED");

  /** What keeps every program from the GPU. */
  private static final Pattern OF_THE_DRIVER =
      Pattern.compile("gpu-(?!too-).*|driver-(?!too-old).*|stub-.*|fabric-.*|wsl-.*");

  private static final Pattern OF_GPU_CODE =
      Pattern.compile("gpu-too-.*|driver-too-old|ptx-too-new");
  private static final Pattern OF_THE_TOOLKIT =
      Pattern.compile("compiler-.*|toolkit-.*|ptx-too-new");
  private static final Pattern COMPILER_WORDS =
      Pattern.compile("(?i)ptx|libdevice|nvlink|nvrtc|nvcc|compil");

  private Causes() {}

  /** The errors among the findings that explain it, or else such warnings. */
  static List<Finding> of(Measurement failed, List<Finding> findings) {
    List<Finding> fitting =
        findings.stream()
            .filter(each -> each.severity() != Severity.NOTE && explains(each, failed))
            .toList();
    List<Finding> errors =
        fitting.stream().filter(each -> each.severity() == Severity.ERROR).toList();
    return errors.isEmpty() ? fitting : errors;
  }

  private static boolean explains(Finding finding, Measurement failed) {
    String id = finding.id();
    if (id.equals(MEMORY_ID)) {
      return failed.outcome().says(OUT_OF_MEMORY);
    }
    boolean error = finding.severity() == Severity.ERROR;
    boolean shared = !Collections.disjoint(finding.affects(), Wording.keys(failed.users()));
    if (failed.layer() == Layer.FRAMEWORK) {
      return shared
          && (error
              || (OF_THE_TOOLKIT.matcher(id).matches() && failed.outcome().says(COMPILER_WORDS)));
    }
    if (failed.layer() == Layer.NVCC && failed.outcome().name().equals(Child.COMPILE)) {
      return (OF_THE_TOOLKIT.matcher(id).matches() || OF_GPU_CODE.matcher(id).matches())
          && finding.affects().isEmpty()
          && !id.startsWith("driver-");
    }
    if (error && (OF_THE_DRIVER.matcher(id).matches() || mentions(finding, "libcuda.so"))) {
      return true;
    }
    if (failed.layer().compareTo(Layer.CUBLAS) < 0) {
      return false;
    }
    if (id.startsWith("setting-") && finding.subject().startsWith("CUDA_") && error) {
      return true;
    }
    boolean concerned = shared || (failed.users().isEmpty() && finding.affects().isEmpty());
    boolean ofItsFiles =
        failed.layer() != Layer.NVCC
            && (id.startsWith("library-") || id.startsWith("cudnn-"))
            && (mentions(finding, "cublas")
                || (failed.layer() == Layer.CUDNN && mentions(finding, "cudnn")));
    return concerned && (ofItsFiles || OF_GPU_CODE.matcher(id).matches());
  }

  /** A finding on several libraries has only the first for its subject. */
  private static boolean mentions(Finding finding, String name) {
    return (finding.id().startsWith("library-") || finding.id().startsWith("cudnn-"))
        && (finding.id() + finding.subject() + finding.title().arguments()).contains(name);
  }
}
