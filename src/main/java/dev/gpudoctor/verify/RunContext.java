package dev.gpudoctor.verify;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.Devices;
import dev.gpudoctor.snapshot.Gpu;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a run of verify works with.
 *
 * @param variables the user's own
 * @param gpus the ordinals to try
 * @param stepLimit the time for each step, where the user chose one
 */
public record RunContext(
    Analysis analysis,
    Map<String, String> variables,
    List<Integer> gpus,
    @Nullable Duration stepLimit) {

  Duration patience(int usualSeconds) {
    return stepLimit != null ? stepLimit : Duration.ofSeconds(usualSeconds);
  }

  @Nullable Gpu gpu(int ordinal) {
    List<Gpu> visible = visible(analysis);
    return ordinal < visible.size() ? visible.get(ordinal) : null;
  }

  public static List<Gpu> visible(Analysis analysis) {
    return Objects.requireNonNullElse(analysis.devices().visible(), List.of());
  }

  /**
   * The variables under which a program sees only this GPU, and so takes no memory on the others.
   */
  Map<String, String> pinnedTo(int ordinal) {
    Map<String, String> pinned = new HashMap<>(variables);
    if (visible(analysis).size() > 1) {
      String mask = variables.get(Devices.MASK);
      pinned.put(
          Devices.MASK,
          mask == null ? String.valueOf(ordinal) : mask.split(",", -1)[ordinal].strip());
    }
    return pinned;
  }
}
