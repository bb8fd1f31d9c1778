package dev.gpudoctor.report.diff;

import dev.gpudoctor.model.Text;
import dev.gpudoctor.report.ReportView;

/** One thing in which machines can differ, such as a variable or a package. */
record Aspect(Topic topic, String name) implements Comparable<Aspect> {
  /** From the hardware up. Each has the ids of the findings that a difference in it explains. */
  enum Topic {
    GPU("gpu-(missing|not-exposed|too-.*)|driver-drops-gpu|fabric-.*"),
    DRIVER("driver-.*|ptx-.*|wsl-.*|fabric-.*|gpu-(missing|not-exposed)"),
    DRIVER_STATE("driver-.*|stub-.*|fabric-.*|gpu-(missing|not-exposed)"),
    SYSTEM("windows-gpu-unsupported"),
    KERNEL("driver-not-loaded"),
    PROCESSOR("cpu-unsupported"),
    MEMORY("host-memory-.*"),
    VARIABLE(""),
    LOADS(""),
    PYTHON("python-.*"),
    PACKAGE(""),
    TOOLKIT("toolkit-.*|compiler-.*"),
    COMPILER("compiler-.*"),
    LIBRARIES(""),
    LOADER_CACHE(""),
    SKIPPED(""),
    RECORDED("");

    private final String findings;

    Topic(String findings) {
      this.findings = findings;
    }

    boolean explains(String id) {
      return id.matches(findings);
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
