package dev.gpudoctor.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** Facts of this build. */
public final class Product {
  private Product() {}

  public static String version() {
    Properties build = new Properties();
    try (InputStream in = requireNonNull(Product.class.getResourceAsStream("/build.properties"))) {
      build.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return requireNonNull(build.getProperty("version"));
  }
}
