package dev.gpudoctor.verify;

import dev.gpudoctor.text.Text;
import java.util.Locale;

/** What verify proves, from the bottom up. */
public enum Layer {
  DRIVER,
  KERNEL,
  BANDWIDTH,
  CUBLAS,
  CUDNN,
  NVCC,
  FRAMEWORK;

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public Text title() {
    return Text.of("verify.layer." + key());
  }
}
