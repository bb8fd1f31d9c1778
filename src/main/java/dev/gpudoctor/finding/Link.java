package dev.gpudoctor.finding;

import dev.gpudoctor.text.Text;
import java.util.Locale;

/** What must hold for a program to run on the GPU. */
public enum Link {
  /** It answers, and sees a GPU. */
  DRIVER,
  /** It can start, and the import finds this package and no other file of its name. */
  INTERPRETER,
  /** What the import needs is installed, in versions that it accepts. */
  REQUIREMENTS,
  /** Every file that it loads is found, whole, and acceptable to it. */
  LIBRARIES,
  /** Every strong import of those files resolves. */
  SYMBOLS,
  /** It has code that this GPU and driver can run, or the tools to make it. */
  GPU_CODE,
  /** The variables that it reads have values that it accepts. */
  SETTINGS,
  /** No defect is known that stops it here. */
  RELEASE;

  public Text title() {
    return Text.of("link." + this);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
