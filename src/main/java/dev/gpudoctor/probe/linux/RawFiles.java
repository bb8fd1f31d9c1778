package dev.gpudoctor.probe.linux;

import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.TargetPath;
import java.nio.charset.StandardCharsets;

/** Files that are searched for bytes. */
final class RawFiles {
  private RawFiles() {}

  /** The end of a file, one character to a byte. */
  static Fact<String> tail(Host host, TargetPath file, int maxBytes) {
    return host.read(
        file,
        source -> {
          int length = (int) Math.min(source.size(), maxBytes);
          return StandardCharsets.ISO_8859_1
              .decode(source.read(source.size() - length, length))
              .toString();
        });
  }
}
