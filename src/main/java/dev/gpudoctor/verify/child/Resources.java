package dev.gpudoctor.verify.child;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The programs that verify carries. */
public final class Resources {
  private Resources() {}

  public static String text(String name) {
    try (InputStream in = requireNonNull(Resources.class.getResourceAsStream("/verify/" + name))) {
      return new String(in.readAllBytes(), UTF_8).replace("\r", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
