package dev.gpudoctor.analysis;

import dev.gpudoctor.model.Gpu;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The driver's reading of {@code CUDA_VISIBLE_DEVICES}. */
public final class DeviceMask {
  private static final Pattern INDEX =
      Pattern.compile("\\s*([+-]?\\d{1,9})(?!\\d).*", Pattern.DOTALL);

  private DeviceMask() {}

  /** The GPUs that a program sees, in its order; null where the known facts do not settle it. */
  public static @Nullable List<Gpu> apply(@Nullable String mask, List<Gpu> gpus) {
    if (mask == null) {
      return gpus;
    }
    if (mask.startsWith("MIG-")) {
      return gpus.stream().anyMatch(Gpu::mig) ? null : List.of();
    }
    boolean byUuid = mask.startsWith("GPU-");
    if (byUuid && gpus.stream().anyMatch(gpu -> gpu.uuid() == null)) {
      return null;
    }
    List<Integer> chosen = new ArrayList<>();
    for (String entry : mask.split(",", -1)) {
      int index = byUuid ? indexOfUuid(entry, gpus) : index(entry);
      // The first invalid entry ends the list; a repeated one voids it.
      if (index < 0 || index >= gpus.size()) {
        break;
      }
      if (chosen.contains(index)) {
        return List.of();
      }
      chosen.add(index);
    }
    return chosen.stream().map(gpus::get).toList();
  }

  /** Whether the mask shows nothing, whatever GPUs there are. */
  public static boolean hidesAnyMachine(String mask) {
    return !mask.startsWith("GPU-") && !mask.startsWith("MIG-") && index(mask) < 0;
  }

  private static int index(String entry) {
    Matcher m = INDEX.matcher(entry);
    return m.matches() ? Integer.parseInt(m.group(1)) : -1;
  }

  private static int indexOfUuid(String prefix, List<Gpu> gpus) {
    int[] matches =
        IntStream.range(0, gpus.size())
            .filter(
                i ->
                    prefix.length() > "GPU-".length()
                        && String.valueOf(gpus.get(i).uuid())
                            .regionMatches(true, 0, prefix, 0, prefix.length()))
            .toArray();
    return matches.length == 1 ? matches[0] : -1;
  }
}
