package dev.gpudoctor.cli;

import java.util.List;
import java.util.function.IntSupplier;

/** The commands, by name. */
final class Commands {
  static final String DEFAULT = "check";
  static final List<String> NAMES =
      List.of(
          "check", "libs", "gpus", "use", "compat", "plan", "fix", "verify", "explain", "diff",
          "matrix");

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

  /** Output options are checked before the work starts. */
  static int perform(
      String name, Session session, OutputOptions output, GateOptions gate, IntSupplier work) {
    output.start(name, session, gate::leastFailing);
    int code = work.getAsInt();
    gate.finish(session);

    return code;
  }
}
