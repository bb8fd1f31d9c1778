package dev.gpudoctor.snapshot;

import dev.gpudoctor.version.Version;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A GPU as one source describes it.
 *
 * @param busId as {@code 0000:01:00.0}, in lower case
 * @param mig whether it is split into MIG instances
 * @param properties the driver's device attributes, read only for {@code gpus}
 */
public record Gpu(
    String name,
    @Nullable Version capability,
    @Nullable String uuid,
    @Nullable String busId,
    @Nullable Long memoryMib,
    @Nullable Integer multiprocessors,
    boolean mig,
    Map<String, Integer> properties) {
  /** The oldest compute capability that the open kernel modules drive. */
  public static final Version FIRST_WITH_OPEN_MODULES = Version.of(7, 5);

  public Gpu(
      String name,
      @Nullable Version capability,
      @Nullable String uuid,
      @Nullable String busId,
      @Nullable Long memoryMib,
      @Nullable Integer multiprocessors,
      boolean mig) {
    this(name, capability, uuid, busId, memoryMib, multiprocessors, mig, Map.of());
  }

  public static Gpu named(String name, @Nullable Version capability) {
    return new Gpu(name, capability, null, null, null, null, false);
  }

  /** This description, with its gaps filled from another of the same device. */
  public Gpu completedBy(Gpu other) {
    return new Gpu(
        name.endsWith("...") || name.isEmpty() ? other.name : name,
        capability != null ? capability : other.capability,
        uuid != null ? uuid : other.uuid,
        busId != null ? busId : other.busId,
        memoryMib != null ? memoryMib : other.memoryMib,
        multiprocessors != null ? multiprocessors : other.multiprocessors,
        mig || other.mig,
        properties.isEmpty() ? other.properties : properties);
  }
}
