package dev.gpudoctor.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/**
 * Text that keeps every byte. Linux names files with bytes, which need not be UTF-8: each byte that
 * is not stands here as one character of a private range.
 */
public final class RawText {
  private static final char BASE = 0xf700;

  private RawText() {}

  public static String of(byte[] bytes) {
    return of(bytes, 0, bytes.length);
  }

  public static String of(byte[] bytes, int start, int length) {
    String plain = new String(bytes, start, length, UTF_8);
    if (!isLossy(plain)) {
      return plain;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes, start, length);
    CharBuffer out = CharBuffer.allocate(length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(in, out, true).isError()) {
      out.put(standIn(in.get()));
    }
    return out.flip().toString();
  }

  /** Whether a decoder has dropped bytes from this text. */
  public static boolean isLossy(String decoded) {
    return decoded.indexOf('\uFFFD') >= 0;
  }

  private static char standIn(byte value) {
    return (char) (value < 0 ? BASE + (value & 0xff) : value);
  }

  public static boolean isByte(char c) {
    return c >= BASE + 0x80 && c <= BASE + 0xff;
  }

  public static boolean hasBytes(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (isByte(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  public static byte[] bytes(String text) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      if (isByte(text.charAt(i))) {
        out.writeBytes(text.substring(start, i).getBytes(UTF_8));
        out.write(text.charAt(i));
        start = i + 1;
      }
    }
    out.writeBytes(text.substring(start).getBytes(UTF_8));
    return out.toByteArray();
  }

  /** The text that a terminal of this encoding must be sent, to get these very bytes. */
  public static String spelledFor(Charset terminal, String text) {
    if (terminal.equals(UTF_8)) {
      return text;
    }
    byte[] bytes = bytes(text);
    String read = new String(bytes, terminal);
    if (Arrays.equals(read.getBytes(terminal), bytes)
        && read.chars().noneMatch(c -> c >= 0x80 && c < 0xa0)) {
      return read;
    }
    StringBuilder escaped = new StringBuilder();
    for (byte value : bytes) {
      escaped.append(standIn(value));
    }
    return escaped.toString();
  }
}
