package dev.gpudoctor.cli;

import java.util.ArrayList;
import java.util.List;

/** The commands, by name. */
final class Commands {
  static final List<String> NAMES =
      List.of(
          "check", "libs", "gpus", "use", "compat", "plan", "fix", "verify", "explain", "diff",
          "matrix");

  private static final List<String> FLAGS =
      List.of("--json", "-v", "--verbose", "--no-redact", "--static", "--all-envs", "--no-config");
  private static final List<String> ROOT_OPTIONS = List.of("-h", "--help", "-V", "--version");

  private Commands() {}

  static Object create(String name, Session session) {
    return switch (name) {
      case "check" -> new CheckCommand(session);
      case "libs" -> new LibsCommand(session);
      case "gpus" -> new GpusCommand(session);
      case "use" -> new UseCommand(session);
      case "compat" -> new CompatCommand(session);
      case "plan" -> new PlanCommand(session);
      case "fix" -> new FixCommand(session);
      case "verify" -> new VerifyCommand(session);
      case "explain" -> new ExplainCommand(session);
      case "diff" -> new DiffCommand(session);
      case "matrix" -> new MatrixCommand(session);
      default -> throw new IllegalArgumentException(name);
    };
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
