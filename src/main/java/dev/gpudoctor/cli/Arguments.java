package dev.gpudoctor.cli;

import dev.gpudoctor.host.NativeNames;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.Product;
import dev.gpudoctor.text.InputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Parses the command line with picocli, and runs the command that it names. */
final class Arguments {
  private static final List<String> VERSION_OPTIONS = List.of("-V", "--version");
  private static final List<String> ROOT_OPTIONS = List.of("-h", "--help", "-V", "--version");

  private Arguments() {}

  static int execute(Session session, List<String> given) {
    List<String> arguments = withCommandFirst(given, session);
    return commandLine(session, session.messages(), arguments.get(0))
        .setExecutionExceptionHandler((failure, command, parsed) -> Main.report(failure, session))
        .setParameterExceptionHandler((failure, unused) -> UsageError.report(failure, session))
        .setExecutionStrategy(
            parsed -> {
              try {
                return dispatch(parsed, session);
              } catch (InputException refused) {
                return Main.report(refused, session);
              }
            })
        .execute(arguments.toArray(new String[0]));
  }

  private static int dispatch(CommandLine.ParseResult parsed, Session session) {
    Integer helped = CommandLine.executeHelpRequest(parsed);
    if (helped != null) {
      return helped;
    }
    CommandSpec command = parsed.subcommand().commandSpec();
    OutputOptions output = mixin(command, OutputOptions.class).orElseGet(OutputOptions::new);
    GateOptions gate = mixin(command, GateOptions.class).orElseGet(GateOptions::new);
    return Commands.perform(
        command.name(), session, output, gate, () -> new CommandLine.RunLast().execute(parsed));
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
    List<String> names =
        known ? List.of(wanted) : VERSION_OPTIONS.contains(wanted) ? List.of() : Commands.NAMES;
    for (String name : names) {
      CommandLine command = new CommandLine(Commands.create(name, session));
      command.getCommandSpec().addOption(languageOption());
      line.addSubcommand(name, command);
    }
    return line.setResourceBundle(new HelpBundle(words, names))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Path.class, NativeNames::path)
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

  /** Options may stand before the command, and with no command the command is check. */
  private static List<String> withCommandFirst(List<String> given, Session session) {
    List<String> arguments = new ArrayList<>(given);
    for (int i = 0; i < given.size(); i++) {
      String word = given.get(i);
      if (ROOT_OPTIONS.contains(word)) {
        return List.of(word);
      }
      if (!word.startsWith("-") && (i == 0 || !isValueOf(given.get(i - 1), word, session))) {
        arguments.add(0, arguments.remove(i));
        return arguments;
      }
    }
    arguments.add(0, Commands.DEFAULT);
    return arguments;
  }

  /** An environment may be called "plan", so only the command knows what the option takes. */
  private static boolean isValueOf(String before, String word, Session session) {
    if (!before.startsWith("-") || before.contains("=")) {
      return false;
    }
    return !Commands.NAMES.contains(word)
        || Stream.of(word, Commands.DEFAULT)
            .map(name -> CommandSpec.forAnnotatedObject(Commands.create(name, session)))
            .map(command -> command.findOption(before))
            .anyMatch(option -> option != null && option.arity().min() > 0);
  }
}
