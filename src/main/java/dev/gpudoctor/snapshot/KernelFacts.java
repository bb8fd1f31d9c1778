package dev.gpudoctor.snapshot;

import dev.gpudoctor.text.Reason;
import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The kernels on disk, and what bears on loading NVIDIA's modules.
 *
 * @param loaded the running modules that drive NVIDIA cards, nouveau among them
 * @param running absent where the running kernel's own files are gone
 * @param next a newer installed kernel of the same flavour, which the next boot takes
 * @param dkms the driver versions that DKMS has sources for
 * @param trouble read only where the driver does not work
 */
public record KernelFacts(
    Fact<List<String>> loaded,
    Fact<Installed> running,
    @Nullable Installed next,
    List<Version> dkms,
    boolean nvswitch,
    @Nullable Trouble trouble) {

  /** A kernel, with NVIDIA's module for it. */
  public record Installed(String release, boolean headers, Fact<TargetPath> module) {}

  /**
   * The slower facts.
   *
   * @param key the certificate of the key that signs modules built here
   * @param blacklisted for each module that is kept from loading, the file that says so
   * @param packages the installed Debian packages of the driver, with their versions
   * @param log what the kernel has said of the driver since the boot, the latest last
   */
  public record Trouble(
      Fact<Boolean> secureBoot,
      @Nullable TargetPath key,
      Fact<Boolean> keyEnrolled,
      Map<String, TargetPath> blacklisted,
      Map<String, String> packages,
      Fact<List<String>> log) {
    public static final Trouble UNKNOWN =
        new Trouble(Fact.absent(), null, Fact.absent(), Map.of(), Map.of(), Fact.absent());

    /** The latest line of the log that holds these words. */
    public @Nullable String logged(String words) {
      return log.orElse(List.of()).stream()
          .filter(line -> line.contains(words))
          .reduce((first, last) -> last)
          .orElse(null);
    }
  }

  public static final KernelFacts UNKNOWN =
      new KernelFacts(
          Fact.unavailable(Reason.NOT_READ.stored()),
          Fact.unavailable(Reason.NOT_READ.stored()),
          null,
          List.of(),
          false,
          null);

  public Trouble troubleOrUnknown() {
    return trouble == null ? Trouble.UNKNOWN : trouble;
  }

  public KernelFacts with(Trouble read) {
    return new KernelFacts(loaded, running, next, dkms, nvswitch, read);
  }
}
