package dev.gpudoctor.cli;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.host.UserVariables;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Text;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.Product;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
    Function<Deadline, Host> machine = HeadStart.take(args);
    Map<String, String> variables = UserVariables.of(System.getenv());
    Charset charset = Locales.console(variables);
    Session session =
        new Session(
            System.in,
            writer(FileDescriptor.out, charset),
            writer(FileDescriptor.err, charset),
            System.console() != null,
            variables,
            machine,
            charset,
            Locales.systemLanguage());
    System.exit(run(session, args));
  }

  private static PrintWriter writer(FileDescriptor stream, Charset charset) {
    return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), charset));
  }

  public static int run(Session given, String... args) {
    Session session = given.speaking(Locales.language(given.variables(), given.language()));
    int code;
    try {
      List<String> arguments = new ArrayList<>(List.of(args));
      session = session.speaking(Locales.takeOption(arguments, session.language()));
      code = execute(session, Commands.withCommandFirst(arguments));
    } catch (RuntimeException | LinkageError | VirtualMachineError failure) {
      // Left to the JVM these would exit 1, which a gate takes for findings.
      code = report(failure, session);
    }
    if (session.out().checkError()) {
      code = report(new InputException(Text.of("input.stdout")), session);
    }
    session.err().flush();
    return code;
  }

  private static int execute(Session session, List<String> arguments) {
    return commandLine(session, session.messages(), arguments.get(0))
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, session))
        .setParameterExceptionHandler((failure, unused) -> UsageError.report(failure, session))
        .setExecutionStrategy(
            parsed -> {
              try {
                return dispatch(parsed, session);
              } catch (InputException refused) {
                return report(refused, session);
              }
            })
        .execute(arguments.toArray(new String[0]));
  }

  /**
   * Output options are checked before the command does anything, and are never dropped in silence.
   */
  private static int dispatch(CommandLine.ParseResult parsed, Session session) {
    Integer helped = CommandLine.executeHelpRequest(parsed);
    if (helped != null) {
      return helped;
    }
    CommandSpec command = parsed.subcommand().commandSpec();
    OutputOptions output = mixin(command, OutputOptions.class).orElseGet(OutputOptions::new);
    GateOptions gate = mixin(command, GateOptions.class).orElseGet(GateOptions::new);
    output.start(command.name(), session, gate::leastFailing);
    int code = new CommandLine.RunLast().execute(parsed);
    gate.finish(session);
    output.finish();
    return code;
  }

  private static <T> Optional<T> mixin(CommandSpec command, Class<T> type) {
    return command.mixins().values().stream()
        .map(CommandSpec::userObject)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }

  /**
   * Only the command that is asked for is built: building all of them costs more than a whole
   * check.
   */
  static CommandLine commandLine(Session session, Messages words, String wanted) {
    CommandSpec root = CommandSpec.create().name("gpudoctor");
    boolean known = Commands.NAMES.contains(wanted);
    if (!known) {
      root.mixinStandardHelpOptions(true)
          .version("gpudoctor " + Product.version())
          .addOption(languageOption());
    }
    CommandLine line = new CommandLine(root);
    List<String> names = known ? List.of(wanted) : Commands.NAMES;
    for (String name : names) {
      CommandLine command = new CommandLine(Commands.create(name, session));
      command.getCommandSpec().addOption(languageOption());
      line.addSubcommand(name, command);
    }
    return line.setResourceBundle(new HelpBundle(words, names))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(session.out())
        .setErr(session.err());
  }

  /** For the help alone: the language is taken out before parsing, whose messages need it. */
  private static CommandLine.Model.OptionSpec languageOption() {
    return CommandLine.Model.OptionSpec.builder(Locales.OPTION)
        .paramLabel("en|zh")
        .type(String.class)
        .build();
  }

  private static int report(Throwable failure, Session session) {
    if (failure instanceof InputException input) {
      session.complain(input.text());
      return BAD_INPUT;
    }
    session.complain(
        Text.of(
            "input.our-fault",
            failure,
            failure.getStackTrace().length == 0 ? null : failure.getStackTrace()[0]));
    if (session.variables().containsKey("GPUDOCTOR_TRACE")) {
      failure.printStackTrace(session.err());
    }
    return OUR_FAULT;
  }
}
