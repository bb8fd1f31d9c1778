package dev.gpudoctor.binary;

import java.io.IOException;

/** The bytes could be read, but are not the file they should be. */
public final class MalformedBinaryException extends IOException {
  /** Told apart because each has its own usual cause and its own message from the loader. */
  public enum Kind {
    EMPTY,
    /** Smaller than the format's first header, as a link stored as text is. */
    TOO_SHORT,
    WRONG_FORMAT,
    /** The headers describe more than the file holds, as after an interrupted download. */
    TRUNCATED,
    CORRUPT
  }

  private final Kind kind;

  MalformedBinaryException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  static MalformedBinaryException corrupt(String message) {
    return new MalformedBinaryException(Kind.CORRUPT, message);
  }

  public Kind kind() {
    return kind;
  }
}
