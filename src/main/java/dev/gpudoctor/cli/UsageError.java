package dev.gpudoctor.cli;

import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.text.Text;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Says picocli's complaints in the user's language. */
final class UsageError {
  private UsageError() {}

  static int report(CommandLine.ParameterException failure, Session session) {
    session.complain(describe(failure));
    if (failure instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      session
          .err()
          .println(
              session
                  .messages()
                  .get(
                      "input.did-you-mean", unmatched.getSuggestions().stream().limit(3).toList()));
    }
    session
        .err()
        .println(
            session
                .messages()
                .get("input.try-help", failure.getCommandLine().getCommandSpec().qualifiedName()));
    return Main.BAD_INPUT;
  }

  private static Text describe(CommandLine.ParameterException failure) {
    if (failure instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      return Text.of(
          unmatched.isUnknownOption() ? "input.unknown-option" : "input.unexpected",
          unmatched.getUnmatched().get(0));
    }
    if (failure instanceof CommandLine.MissingParameterException missing
        && !missing.getMissing().isEmpty()) {
      return Text.of("input.value-missing", name(missing.getMissing().get(0)));
    }
    if (failure instanceof CommandLine.OverwrittenOptionException twice) {
      return Text.of("input.twice", name(twice.getOverwritten()));
    }
    ArgSpec argument = failure.getArgSpec();
    if (argument == null || failure.getValue() == null) {
      return Text.literal(String.valueOf(failure.getMessage()));
    }
    return argument.type().getEnumConstants() instanceof Enum<?>[] choices
        ? Text.of(
            "input.choice",
            name(argument),
            failure.getValue(),
            Stream.of(choices).map(ReportView::lowerCase).toList())
        : Text.of("input.bad-value", name(argument), failure.getValue());
  }

  private static String name(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }
}
