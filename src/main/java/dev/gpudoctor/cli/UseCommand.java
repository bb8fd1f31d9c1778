package dev.gpudoctor.cli;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.fix.ToolkitSwitch;
import dev.gpudoctor.report.Document;
import dev.gpudoctor.report.Format;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.report.command.ToolkitsReport;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.version.Version;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints the shell code that switches to an installed toolkit, or lists the toolkits. */
@CommandLine.Command(sortOptions = false, addMethodSubcommands = false)
final class UseCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "VERSION")
  private @Nullable String version;

  @Option(names = "--shell", paramLabel = "NAME")
  private @Nullable Shell shell;

  @Mixin private MachineOptions machine = new MachineOptions();
  @Mixin private OutputOptions output = new OutputOptions();
  private final Session session;

  UseCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    Snapshot snapshot = machine.snapshot(session, output::matrix, false);
    Style style = output.style(session, snapshot).forShell(shell);
    if (version == null) {
      output.write(
          session,
          Document.of(
              snapshot,
              each -> new ToolkitsReport(snapshot, each).text(),
              each -> new ToolkitsReport(snapshot, each).json(List.of())));
      return 0;
    }
    ToolkitSwitch switcher = new ToolkitSwitch(new Analysis(snapshot, output.matrix()));
    Version wanted = Version.parse(version.replaceFirst("(?i)^cuda[-= ]*", ""));
    Toolkit toolkit = wanted == null ? null : switcher.find(wanted);
    if (toolkit == null) {
      session
          .err()
          .println(
              "gpudoctor: "
                  + style
                      .messages()
                      .get(wanted == null ? "use.no-version" : "use.absent", version));
      session.err().print(new ToolkitsReport(snapshot, style).text());
      return Main.BAD_INPUT;
    }
    Function<Style, List<String>> lines =
        each -> each.forShell(shell).lines(switcher.to(toolkit), snapshot.machine());
    output.write(
        session,
        Document.of(
                snapshot,
                each -> String.join("\n", lines.apply(each)) + "\n",
                each -> new ToolkitsReport(snapshot, each).json(lines.apply(each)))
            .asScript(true));
    if (session.terminal() && output.format() == Format.TEXT) {
      session
          .err()
          .println(style.messages().get("use.hint." + ReportView.lowerCase(style.shell()), wanted));
    }
    return 0;
  }
}
