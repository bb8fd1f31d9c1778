package dev.gpudoctor.shell;

/** What becomes of a word before it is quoted. */
public interface Spelling {
  /** Stand for the home folder and the user's name, for which a shell has variables. */
  char HOME = '\uFDD0';

  char USER = '\uFDD1';

  Spelling AS_IT_IS = word -> word;

  String of(String word);

  /** Whether the shell would get back this very word. */
  default boolean keeps(String word) {
    return true;
  }

  /** Control and direction codes, which could rewrite a terminal, and those that XML forbids. */
  static boolean isControl(char c) {
    return Character.isISOControl(c)
        || (c >= '\u202a' && c <= '\u202e')
        || (c >= '\u2066' && c <= '\u2069')
        || c == '\u2028'
        || c == '\u2029'
        || c >= '\ufffe';
  }
}
