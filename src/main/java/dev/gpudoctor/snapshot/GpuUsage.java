package dev.gpudoctor.snapshot;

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
  /**
   * A process, by its program's name alone. Whether it is this user's is null where that is hidden.
   */
  public record User(long pid, String name, @Nullable Long usedMib, @Nullable Boolean own) {
    /** A program may put anything into its title, so only the name that it starts with is kept. */
    public User {
      String program =
          name.matches("(?s)[A-Za-z]:\\\\.*")
              ? name.replaceFirst("(?is)(\\.exe).*", "$1")
              : name.strip().split("\\s", 2)[0];
      name =
          program
              .replaceFirst("(?s)[=?@].*|://.*", "")
              .replaceFirst(".*[/\\\\]", "")
              .replaceFirst("(?s)(?<!:):(?!:).*|\\s.*", "");
    }
  }

  /** A slice of a GPU, such as "1g.10gb". */
  public record Instance(String profile, String uuid) {}

  /** The part of the memory that is taken; 0 where that is not known. */
  public double share() {
    return usedMib == null || freeMib == null || usedMib == 0
        ? 0
        : usedMib / (double) (usedMib + freeMib);
  }
}
