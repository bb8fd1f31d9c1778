package dev.gpudoctor.report;

/**
 * How results are put into words.
 *
 * @param messages already redacting its arguments
 */
public record Style(
    Messages messages, Redactor redactor, Shell shell, boolean verbose, boolean colour) {
  /** ANSI colours. Nothing depends on them. */
  public enum Ink {
    RED("1;31"),
    YELLOW("1;33"),
    GREEN("32"),
    BOLD("1"),
    DIM("2");

    private final String code;

    Ink(String code) {
      this.code = code;
    }
  }

  public String paint(Ink ink, String text) {
    return colour ? "\u001b[" + ink.code + "m" + text + "\u001b[0m" : text;
  }
}
