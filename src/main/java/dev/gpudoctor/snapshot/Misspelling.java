package dev.gpudoctor.snapshot;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells a variable that was meant to be one of ours. */
public final class Misspelling {

  private Misspelling() {}

  /** The name that this one misses by its case or by one slip; null for any other. */
  public static @Nullable String meant(String typed, List<String> names) {
    if (names.contains(typed)) {
      return null;
    }
    String upper = typed.toUpperCase(Locale.ROOT);
    for (String name : names) {
      if (Math.abs(name.length() - upper.length()) > 1) {
        continue;
      }
      // People keep an old value under the name with a mark or a number added.
      boolean copy =
          upper.contains(name)
              && upper.chars().filter(Character::isLetter).count()
                  == name.chars().filter(Character::isLetter).count()
              && !upper.equals(name);
      if (!copy && isOneSlipFrom(upper, name)) {
        return name;
      }
    }
    return null;
  }

  /** Equal but for one character added, dropped or changed, or two neighbours swapped. */
  public static boolean isOneSlipFrom(String typed, String word) {
    int start = 0;
    while (start < typed.length()
        && start < word.length()
        && typed.charAt(start) == word.charAt(start)) {
      start++;
    }
    int typedEnd = typed.length();
    int wordEnd = word.length();
    while (typedEnd > start
        && wordEnd > start
        && typed.charAt(typedEnd - 1) == word.charAt(wordEnd - 1)) {
      typedEnd--;
      wordEnd--;
    }
    return (typedEnd - start <= 1 && wordEnd - start <= 1)
        || (typedEnd - start == 2
            && wordEnd - start == 2
            && typed.charAt(start) == word.charAt(start + 1)
            && typed.charAt(start + 1) == word.charAt(start));
  }
}
