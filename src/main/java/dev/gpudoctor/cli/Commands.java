package dev.gpudoctor.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The commands, by name. */
final class Commands {
  static final List<String> NAMES =
      Stream.of(
              "check", "libs", "gpus", "use", "compat", "plan", "fix", "verify", "explain", "diff",
              "matrix")
          .filter(name -> Commands.class.getResource(className(name) + ".class") != null)
          .toList();

  private static final List<String> FLAGS =
      List.of("--json", "-v", "--verbose", "--no-redact", "--static");
  private static final List<String> ROOT_OPTIONS = List.of("-h", "--help", "-V", "--version");

  private Commands() {}

  private static String className(String name) {
    return Character.toUpperCase(name.charAt(0)) + name.substring(1) + "Command";
  }

  static Object create(String name, Session session) {
    try {
      return Class.forName("dev.gpudoctor.cli." + className(name))
          .getDeclaredConstructor(Session.class)
          .newInstance(session);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Options may stand before the command, and with no command the command is check. */
  static List<String> withCommandFirst(List<String> given) {
    List<String> arguments = new ArrayList<>(given);
    for (int i = 0; i < given.size(); i++) {
      String word = given.get(i);
      if (ROOT_OPTIONS.contains(word)) {
        return List.of(word);
      }
      if (!word.startsWith("-")) {
        arguments.add(0, arguments.remove(i));
        return arguments;
      }
      i += FLAGS.contains(word) || word.contains("=") ? 0 : 1;
    }
    arguments.add(0, "check");
    return arguments;
  }
}
