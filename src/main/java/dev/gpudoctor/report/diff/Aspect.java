package dev.gpudoctor.report.diff;

import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.text.Text;

/** One thing in which machines can differ, such as a variable or a package. */
record Aspect(Topic topic, String name) implements Comparable<Aspect> {
  /** From the hardware up. */
  enum Topic {
    GPU,
    DRIVER,
    DRIVER_STATE,
    SYSTEM,
    KERNEL,
    PROCESSOR,
    MEMORY,
    VARIABLE,
    LOADS,
    PYTHON,
    PACKAGE,
    TOOLKIT,
    COMPILER,
    LIBRARIES,
    LOADER_CACHE,
    SKIPPED,
    RECORDED;

    /** Whether a difference in it can account for such a finding. */
    boolean explains(FindingId id) {
      boolean noGpu = id == FindingId.GPU_MISSING || id == FindingId.GPU_NOT_EXPOSED;
      return switch (this) {
        case GPU ->
            noGpu
                || id.part() == FindingId.Part.CODE
                || id == FindingId.DRIVER_DROPS_GPU
                || id == FindingId.FABRIC_MANAGER_MISSING;
        case DRIVER -> noGpu || id.part() == FindingId.Part.DRIVER || id == FindingId.PTX_TOO_NEW;
        case DRIVER_STATE ->
            noGpu || id.part() == FindingId.Part.DRIVER || id == FindingId.STUB_LIBRARY_LOADED;
        case SYSTEM -> id == FindingId.WINDOWS_GPU_UNSUPPORTED;
        case KERNEL -> id == FindingId.DRIVER_NOT_LOADED;
        case PROCESSOR -> id == FindingId.CPU_UNSUPPORTED;
        case MEMORY -> id == FindingId.HOST_MEMORY_EXHAUSTED;
        case PYTHON -> id.link() == Link.INTERPRETER;
        case TOOLKIT -> id.part() == FindingId.Part.TOOLKIT;
        case COMPILER -> id == FindingId.COMPILER_UNSUPPORTED;
        default -> false;
      };
    }
  }

  Text label() {
    return Text.of("diff.topic." + ReportView.lowerCase(topic), name);
  }

  @Override
  public int compareTo(Aspect other) {
    return topic == other.topic ? name.compareTo(other.name) : topic.compareTo(other.topic);
  }
}
