package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.host.LiveHost;
import dev.gpudoctor.host.UserVariables;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.Product;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The entry point. Results go to standard output and everything else to standard error. */
public final class Main {
  static final int FINDINGS = 1;
  static final int BAD_INPUT = 2;
  static final int OUR_FAULT = 3;

  private Main() {}

  // It is null off a terminal on 17 and 25, the two releases that we run on.
  @SuppressWarnings("SystemConsoleNull")
  public static void main(String[] args) {
    Session session =
        new Session(
            System.in,
            writer(FileDescriptor.out),
            writer(FileDescriptor.err),
            System.console() != null,
            UserVariables.of(System.getenv()),
            LiveHost::new);
    System.exit(run(session, args));
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8));
  }

  public static int run(Session session, String... args) {
    Messages words = new Messages(Messages.ENGLISH);
    List<String> arguments = Commands.withCommandFirst(List.of(args));
    CommandLine line = commandLine(session, words, arguments.get(0));
    line.setExecutionExceptionHandler(
        (failure, command, parsed) -> report(failure, session, words));
    line.setParameterExceptionHandler(
        (failure, given) -> {
          session.err().println("gpudoctor: " + words.render(String.valueOf(failure.getMessage())));
          CommandLine.UnmatchedArgumentException.printSuggestions(failure, session.err());
          session
              .err()
              .println(
                  words.get(
                      "input.try-help", failure.getCommandLine().getCommandSpec().qualifiedName()));
          return BAD_INPUT;
        });
    int code = line.execute(arguments.toArray(new String[0]));
    if (session.out().checkError()) {
      session.err().println("gpudoctor: " + words.get("input.stdout"));
      code = BAD_INPUT;
    }
    session.err().flush();
    return code;
  }

  /**
   * Only the command that is asked for is built: building all of them costs more than a whole
   * check.
   */
  static CommandLine commandLine(Session session, Messages words, String wanted) {
    CommandSpec root = CommandSpec.create().name("gpudoctor");
    boolean known = Commands.NAMES.contains(wanted);
    if (!known) {
      root.mixinStandardHelpOptions(true).version("gpudoctor " + Product.version());
    }
    CommandLine line = new CommandLine(root);
    List<String> names = known ? List.of(wanted) : Commands.NAMES;
    for (String name : names) {
      line.addSubcommand(name, Commands.create(name, session));
    }
    return line.setResourceBundle(new HelpBundle(words, names))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(session.out())
        .setErr(session.err());
  }

  private static int report(Exception failure, Session session, Messages words) {
    if (failure instanceof InputException input) {
      session.err().println("gpudoctor: " + words.render(input.text()));
      return BAD_INPUT;
    }
    session
        .err()
        .println(
            "gpudoctor: "
                + words.get(
                    "input.our-fault",
                    failure,
                    failure.getStackTrace().length == 0 ? null : failure.getStackTrace()[0]));
    if (session.variables().containsKey("GPUDOCTOR_TRACE")) {
      failure.printStackTrace(session.err());
    }
    return OUR_FAULT;
  }
}
