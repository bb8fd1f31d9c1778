package dev.gpudoctor.binary;

import dev.gpudoctor.version.Version;
import org.jspecify.annotations.Nullable;

/** NVIDIA's ways to write a version as one number. An implausible one gives null. */
final class VersionNumbers {
  private static final int MAX_CUDNN_MINOR = 99;
  private static final int MAX_CUDNN_PATCH = 15;

  private VersionNumbers() {}

  static @Nullable Version cuda(long number) {
    boolean plausible = number >= 7000 && number < 100_000 && number % 10 == 0;
    return plausible ? Version.ofCudaNumber((int) number) : null;
  }

  /** Early releases used a shorter number, which could be read in two ways. */
  static @Nullable Version cublas(long number) {
    return number >= 110_000 && number < 1_000_000
        ? Version.of((int) number / 10_000, (int) number / 100 % 100, (int) number % 100)
        : null;
  }

  static @Nullable Version packedCudnn(long number) {
    return cudnn(number >> 16, number >> 8 & 0xff, number & 0xff);
  }

  /** CUDNN_VERSION, whose minor gained a digit in cuDNN 9. */
  static @Nullable Version cudnn(long number) {
    long unit = number < 9000 ? 1000 : 10_000;
    return cudnn(number / unit, number % unit / 100, number % 100);
  }

  static @Nullable Version cudnn(long major, long minor, long patch) {
    // Before 7 the last field was a build number: 5.1.10, 6.0.21.
    boolean fits =
        major >= 5
            && major < 100
            && minor >= 0
            && minor <= MAX_CUDNN_MINOR
            && patch >= 0
            && (patch <= MAX_CUDNN_PATCH || major < 7);
    return fits ? Version.of((int) major, (int) minor, (int) patch) : null;
  }
}
