package dev.gpudoctor.snapshot;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The system and the user who ran the probe.
 *
 * @param architecture {@code x86_64} or {@code aarch64}, as {@code uname -m} spells it
 * @param distribution the ID of os-release followed by its ID_LIKE words
 * @param programs where {@code PATH} finds the programs that fixes may name
 * @param onPaper whether it was typed in and not probed
 */
public record Machine(
    Os os,
    String architecture,
    @Nullable String name,
    List<String> distribution,
    @Nullable String release,
    @Nullable String kernel,
    @Nullable Hardware hardware,
    @Nullable TargetPath home,
    @Nullable TargetPath workingDirectory,
    boolean administrator,
    boolean container,
    Map<String, TargetPath> programs,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean onPaper) {
  public Machine {
    // Reports of 0.1.0 show it only by having no working folder.
    onPaper = onPaper || workingDirectory == null;
  }

  /**
   * The processor and the memory.
   *
   * @param hwcaps the glibc-hwcaps levels that the processor has, the highest first
   */
  public record Hardware(
      @Nullable String cpu, @Nullable Boolean avx, List<String> hwcaps, long memoryBytes) {}

  public List<String> hwcaps() {
    return hardware == null ? List.of() : hardware.hwcaps();
  }
}
