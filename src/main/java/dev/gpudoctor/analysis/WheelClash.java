package dev.gpudoctor.analysis;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.version.Version;
import org.jspecify.annotations.Nullable;

/**
 * Why two builds cannot share an environment's NVIDIA wheels, which all go into one {@code nvidia}
 * folder.
 */
public enum WheelClash {
  /** Their cuDNN wheels, for two CUDA majors, write the same files. */
  OVERWRITE,
  /** Two CUDA majors side by side: it holds until one of them picks the other's library. */
  MIXED_MAJORS,
  /** No set of wheels meets the pins of both. */
  PINS;

  /** Null where they agree, or where one of them uses no wheels. */
  public static @Nullable WheelClash between(Release one, Release other) {
    if (one.pins() == null || other.pins() == null || one.cuda() == null || other.cuda() == null) {
      return null;
    }
    boolean bothUseCudnn = one.cudnn() != null && other.cudnn() != null;
    boolean sameCudnn =
        bothUseCudnn
            && requireNonNull(one.cudnn()).major() == requireNonNull(other.cudnn()).major();
    if (one.cuda().major() != other.cuda().major()) {
      return sameCudnn ? OVERWRITE : MIXED_MAJORS;
    }
    return (bothUseCudnn && !sameCudnn) || excludes(one, other) || excludes(other, one)
        ? PINS
        : null;
  }

  private static boolean excludes(Release pinner, Release other) {
    if (pinner.pins() != Release.Pins.EXACT) {
      return false;
    }
    Version leastCuda = requireNonNull(other.cudaMin() != null ? other.cudaMin() : other.cuda());
    boolean olderCudnn =
        pinner.cudnn() != null
            && other.cudnn() != null
            && pinner.cudnn().isSurelyBelow(other.cudnn().first(2));
    return other.pins() == Release.Pins.EXACT
        || olderCudnn
        || requireNonNull(pinner.cuda()).isSurelyBelow(leastCuda.first(2));
  }
}
