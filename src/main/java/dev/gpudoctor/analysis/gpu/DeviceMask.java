package dev.gpudoctor.analysis.gpu;

import dev.gpudoctor.snapshot.Gpu;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The driver's reading of {@code CUDA_VISIBLE_DEVICES}. */
public final class DeviceMask {
  private static final Pattern INDEX =
      Pattern.compile("\\s*+([+-]?\\d{1,18})(?!\\d).*", Pattern.DOTALL);
  private static final int UUID_DIGITS = 32;

  private DeviceMask() {}

  /** The GPUs that a program sees, in its order; null where the known facts do not settle it. */
  public static @Nullable List<Gpu> apply(@Nullable String mask, List<Gpu> gpus) {
    if (mask == null) {
      return gpus;
    }
    if (mask.startsWith("MIG-") && gpus.stream().anyMatch(Gpu::mig)) {
      return null;
    }
    boolean byUuid = isUuid(mask);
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
    return !isUuid(mask) && index(mask) < 0;
  }

  /** The driver takes either prefix for a whole GPU. */
  private static boolean isUuid(String entry) {
    return entry.startsWith("GPU-") || entry.startsWith("MIG-");
  }

  /** As C reads it: the leading digits, cut to 32 bits. */
  private static int index(String entry) {
    Matcher m = INDEX.matcher(entry);
    return m.matches() ? (int) Long.parseLong(m.group(1)) : -1;
  }

  private static int indexOfUuid(String entry, List<Gpu> gpus) {
    String prefix = isUuid(entry) ? digits(entry) : "";
    int[] matches =
        IntStream.range(0, gpus.size())
            .filter(
                i ->
                    !prefix.isEmpty()
                        && digits(String.valueOf(gpus.get(i).uuid())).startsWith(prefix))
            .toArray();
    return matches.length == 1 ? matches[0] : -1;
  }

  /** Dashes count for nothing, nor does whatever follows a whole UUID. */
  private static String digits(String uuid) {
    String digits = uuid.substring(uuid.indexOf('-') + 1).replace("-", "").toLowerCase(Locale.ROOT);
    return digits.substring(0, Math.min(digits.length(), UUID_DIGITS));
  }
}
