package dev.gpudoctor.apply;

import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.RawText;
import dev.gpudoctor.text.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A script with blocks of ours between marker lines. The rest is kept byte for byte: it is read as
 * Latin-1, in which every byte is one character.
 */
final class MarkedFile {
  private static final String BEGIN = " >>> gpudoctor ";
  private static final String END = " <<< gpudoctor";
  private static final Pattern MARKER =
      Pattern.compile(
          "(?m)(?:\\r?\\n|^)[ \\t]*(?:#|rem)(?:" + BEGIN + "(\\S+)|" + END + ")[ \\t]*(?=\\r?$)",
          Pattern.UNIX_LINES);

  /** The heading of a block that stores nothing. */
  static final String PLAIN = "-";

  /** A block as it was found, with the number of its first line. */
  record Block(String heading, int line, List<String> lines) {}

  private final Path file;
  private final String before;
  private final Dialect dialect;
  private final String newline;
  private final List<Block> blocks = new ArrayList<>();
  private String text = "";

  /** Starts from the file without our blocks. A missing file is an empty one. */
  MarkedFile(Path file, Dialect dialect) throws IOException {
    this.file = file;
    this.before = Files.exists(file) ? Files.readString(file, StandardCharsets.ISO_8859_1) : "";
    this.dialect = dialect;
    this.newline = before.contains("\r\n") || dialect == Dialect.CMD ? "\r\n" : "\n";
    List<MatchResult> markers = MARKER.matcher(before).results().toList();
    int kept = 0;
    for (int i = 0; i < markers.size(); i += 2) {
      MatchResult begin = markers.get(i);
      int line = (int) before.substring(0, begin.end()).lines().count();
      if (begin.group(1) == null
          || i + 1 == markers.size()
          || markers.get(i + 1).group(1) != null) {
        throw new InputException(Text.of("apply.lost-marker", file, line));
      }
      String body = before.substring(begin.end(), markers.get(i + 1).start());
      blocks.add(new Block(begin.group(1), line, body.lines().skip(1).toList()));
      text += before.substring(kept, begin.start());
      kept = markers.get(i + 1).end();
    }
    text += before.substring(kept);
  }

  Path path() {
    return file;
  }

  List<Block> blocks() {
    return blocks;
  }

  /** Refuses a block that holds anything but these lines: the rest would be the user's. */
  void requireOurs(Block block, List<String> written) {
    List<String> expected = written.stream().map(line -> latin1(line).strip()).toList();
    int differs =
        Arrays.mismatch(block.lines().stream().map(String::strip).toArray(), expected.toArray());
    if (differs >= 0) {
      throw new InputException(Text.of("apply.edited", file, block.line() + 1 + differs));
    }
  }

  private static String latin1(String text) {
    return new String(RawText.bytes(text), StandardCharsets.ISO_8859_1);
  }

  /**
   * Adds a block after the first line that the pattern finds; without such a line nothing is added.
   */
  void insertAfter(Pattern line, List<String> lines) {
    Matcher m = line.matcher(text);
    if (m.find()) {
      insert(m.end(), PLAIN, lines);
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
    text = text.substring(0, at) + latin1(block) + text.substring(at);
  }

  boolean isChanged() {
    return !text.equals(before);
  }

  /** Empty for a file that held nothing but our blocks. */
  Optional<byte[]> content() {
    return text.isBlank()
        ? Optional.empty()
        : Optional.of(text.getBytes(StandardCharsets.ISO_8859_1));
  }
}
