package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.report.Messages;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.io.File;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Chooses the language, and the encoding of the console. */
final class Locales {
  static final String OPTION = "--lang";

  private Locales() {}

  /** Windows has a display language and no locale variables. */
  static String systemLanguage() {
    return File.separatorChar == '\\'
        ? languageOf(System.getProperty("user.language", ""))
        : Messages.ENGLISH;
  }

  /** As gettext chooses: LANGUAGE outranks any locale but C. */
  static String language(Map<String, String> variables, String otherwise) {
    String locale = firstSet(variables, "LC_ALL", "LC_MESSAGES", "LANG");
    if (locale.isEmpty()) {
      return otherwise;
    }
    boolean plain = locale.equals("C") || locale.startsWith("C.") || locale.equals("POSIX");
    String preferred = plain ? "" : firstSet(variables, "LANGUAGE");
    return languageOf(preferred.isEmpty() ? locale : preferred);
  }

  private static String languageOf(String locale) {
    return locale.startsWith(Messages.CHINESE) ? Messages.CHINESE : Messages.ENGLISH;
  }

  /** Removes {@code --lang} from the arguments, and gives its language. */
  static String takeOption(List<String> arguments, String otherwise) {
    String language = otherwise;
    int i = 0;
    while (i < arguments.size() && !arguments.get(i).equals("--")) {
      if (arguments.get(i).startsWith(OPTION + "=")) {
        language = named(arguments.remove(i).substring(OPTION.length() + 1));
      } else if (arguments.get(i).equals(OPTION)) {
        arguments.remove(i);
        language = named(i < arguments.size() ? arguments.remove(i) : "");
      } else {
        i++;
      }
    }
    return language;
  }

  private static String named(String typed) {
    String language = typed.toLowerCase(Locale.ROOT).split("[-_.]", -1)[0];
    if (!List.of(Messages.ENGLISH, Messages.CHINESE).contains(language)) {
      throw new InputException(
          Text.of("input.choice", OPTION, typed, List.of(Messages.ENGLISH, Messages.CHINESE)));
    }
    return language;
  }

  /**
   * The code page on Windows. Elsewhere the launcher hides the locale from the JVM, so the user's
   * variables speak.
   */
  static Charset console(Map<String, String> variables) {
    String locale = firstSet(variables, "LC_ALL", "LC_CTYPE", "LANG").split("@", -1)[0];
    String name = locale.contains(".") ? locale.substring(locale.indexOf('.') + 1) : "UTF-8";
    if (File.separatorChar == '\\' && locale.isEmpty()) {
      name =
          System.getProperty(
              "stdout.encoding",
              System.getProperty(
                  "sun.stdout.encoding", System.getProperty("native.encoding", name)));
    }
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException unknown) {
      return UTF_8;
    }
  }

  private static String firstSet(Map<String, String> variables, String... names) {
    for (String name : names) {
      String value = variables.getOrDefault(name, "");
      if (!value.isEmpty()) {
        return value;
      }
    }
    return "";
  }
}
