package dev.gpudoctor.report.format;

import dev.gpudoctor.report.Messages;

/**
 * Keeps text as text in HTML and XML. Control codes are gone already: see {@link Messages#render}.
 */
public final class Markup {
  private Markup() {}

  static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }

  /** The same document in ASCII. */
  public static String ascii(String document) {
    StringBuilder out = new StringBuilder();
    document
        .codePoints()
        .forEach(c -> out.append(c < 128 ? Character.toString(c) : "&#" + c + ";"));
    return out.toString();
  }
}
