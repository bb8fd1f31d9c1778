package dev.gpudoctor.explain.scan;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A word of a line, or a mark between its clauses.
 *
 * @param text in lower case; of a path only its last name, so that folders say nothing
 * @param start where the word begins in the line
 * @param end the index just past it
 */
public record Word(String text, int start, int end) {
  /** Ends every sentence, so that a rule can ask that nothing follows. */
  static final String STOP = ".";

  public static final String NOT = "not";

  /** How a log spells what is read as {@link #NOT}. */
  public static final List<String> NEGATIONS =
      List.of(
          "not cannot can't couldn't didn't doesn't don't isn't aren't wasn't weren't hasn't won't"
              .split(" ", -1));

  private static final Pattern PIECE =
      Pattern.compile("[\\w/\\\\][\\w./\\\\-]*+(?:['’]t\\b)?|[<>]=|[,;(\\[|+]|[.!?-](?=\\s)");

  /** The sentences of a line. */
  static List<List<Word>> sentences(String line) {
    List<List<Word>> sentences = new ArrayList<>();
    List<Word> words = new ArrayList<>();
    for (MatchResult piece : PIECE.matcher(line + " . ").results().toList()) {
      String text = piece.group().toLowerCase(Locale.ROOT).replace('\\', '/');
      int start = Math.min(piece.start(), line.length());
      int length = text.length();
      while (length > 0 && ".!?".indexOf(text.charAt(length - 1)) >= 0) {
        length--;
      }
      for (String each : spelledOut(text.substring(0, length))) {
        words.add(new Word(each, start, start + length));
      }
      if (length < text.length() && !words.isEmpty()) {
        words.add(new Word(STOP, start, start + length));
        sentences.add(words);
        words = new ArrayList<>();
      }
    }
    return sentences;
  }

  private static List<String> spelledOut(String text) {
    if (text.isEmpty()) {
      return List.of();
    }
    if (NEGATIONS.contains(text.replace('’', '\''))) {
      return List.of(NOT);
    }
    int slash = text.lastIndexOf('/');
    if (slash < 0) {
      return List.of(text);
    }
    // A file is known by its name; a folder keeps its slash, as /data/gpu is no GPU.
    String name = text.substring(slash + 1);
    boolean alternatives = slash > 0 && slash == text.indexOf('/') && !name.isEmpty();
    return List.of(alternatives || name.contains(".") ? name : "/" + name);
  }
}
