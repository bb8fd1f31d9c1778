package dev.gpudoctor.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a GPU is busy with.
 *
 * @param instances its MIG instances
 */
public record GpuUsage(
    String uuid,
    @Nullable Long usedMib,
    @Nullable Long freeMib,
    @Nullable Long busyPercent,
    List<User> users,
    List<Instance> instances) {
  /** A process, by its program's name alone. */
  public record User(long pid, String name, @Nullable Long usedMib) {}

  /** A slice of a GPU, such as "1g.10gb". */
  public record Instance(String profile, String uuid) {}

  /** The part of the memory that is taken; 0 where that is not known. */
  public double share() {
    return usedMib == null || freeMib == null || usedMib == 0
        ? 0
        : usedMib / (double) (usedMib + freeMib);
  }
}
