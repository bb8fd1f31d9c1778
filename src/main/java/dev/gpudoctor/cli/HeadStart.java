package dev.gpudoctor.cli;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.host.LiveHost;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.probe.driver.DriverQuestion;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;

/**
 * Starts the two slowest things, the driver's start-up and the reading of the matrix, while picocli
 * is still loading. It only guesses at the arguments: work that it leaves out is done later as
 * usual.
 */
final class HeadStart {
  private static final List<String> NO_MATRIX =
      List.of("-h", "--help", "-V", "--version", "--matrix");
  private static final List<String> NO_DRIVER =
      List.of("--static", "--from", "--root", "--timeout");

  private HeadStart() {}

  /** The way to the live machine, with the driver's answer under way if this is a plain check. */
  static Function<Deadline, Host> take(String[] args) {
    if (mentions(args, NO_MATRIX)) {
      return LiveHost::new;
    }
    boolean asksDriver =
        Commands.withCommandFirst(List.of(args)).get(0).equals("check")
            && !mentions(args, NO_DRIVER);
    LiveHost early =
        asksDriver
            ? new LiveHost(new Deadline(Duration.ofSeconds(MachineOptions.DEFAULT_TIMEOUT_SECONDS)))
            : null;
    if (early != null) {
      early.runOwnAhead(DriverQuestion.CHILD);
    }
    Future<?> unused = Deadline.start(Matrix.embedded()::readAhead);
    return early == null ? LiveHost::new : deadline -> early;
  }

  private static boolean mentions(String[] args, List<String> options) {
    for (String word : args) {
      if (options.contains(word.contains("=") ? word.substring(0, word.indexOf('=')) : word)) {
        return true;
      }
    }
    return false;
  }
}
