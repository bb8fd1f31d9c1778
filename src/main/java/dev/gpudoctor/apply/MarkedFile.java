package dev.gpudoctor.apply;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A script with blocks of ours between marker lines. The rest is kept byte for byte: it is read as
 * Latin-1, in which every byte is one character.
 */
final class MarkedFile {
  private static final String BEGIN = " >>> gpudoctor ";
  private static final String END = " <<< gpudoctor";
  private static final Pattern BLOCK =
      Pattern.compile("\\r?\\n(?:#|rem)" + BEGIN + ".*?\\n(?:#|rem)" + END, Pattern.DOTALL);
  private static final Pattern HEADING = Pattern.compile("(?:#|rem)" + BEGIN + "(\\S+)");

  private final String before;
  private final Dialect dialect;
  private final String newline;
  private String text;

  /** Starts from the file without our blocks. A missing file is an empty one. */
  MarkedFile(Path file, Dialect dialect) throws IOException {
    this.before = Files.exists(file) ? Files.readString(file, StandardCharsets.ISO_8859_1) : "";
    this.dialect = dialect;
    this.newline = before.contains("\r\n") || dialect == Dialect.CMD ? "\r\n" : "\n";
    this.text = BLOCK.matcher(before).replaceAll("");
  }

  /** The words on the first line of each block that the file had. */
  List<String> headings() {
    return HEADING.matcher(before).results().map(found -> found.group(1)).toList();
  }

  /**
   * Adds a block after the first line that the pattern finds; without such a line nothing is added.
   */
  void insertAfter(Pattern line, List<String> lines) {
    Matcher m = line.matcher(text);
    if (m.find()) {
      insert(m.end(), "-", lines);
    }
  }

  /** Adds a block after the last line, or before a PowerShell signature, which must stay last. */
  void append(String heading, List<String> lines) {
    int signature = text.indexOf(newline + "# SIG # Begin signature block");
    insert(
        signature >= 0
            ? signature
            : text.length() - (text.endsWith(newline) ? newline.length() : 0),
        heading,
        lines);
  }

  private void insert(int at, String heading, List<String> lines) {
    String block =
        newline
            + dialect.comment
            + BEGIN
            + heading
            + newline
            + String.join(newline, lines)
            + newline
            + dialect.comment
            + END;
    text =
        text.substring(0, at)
            + new String(block.getBytes(UTF_8), StandardCharsets.ISO_8859_1)
            + text.substring(at);
  }

  boolean isChanged() {
    return !text.equals(before);
  }

  byte[] content() {
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }
}
