package dev.gpudoctor.cli;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.fix.GpuChoice;
import dev.gpudoctor.report.Document;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.report.command.GpusReport;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows the devices and their numbering, or picks the freest. */
@CommandLine.Command(sortOptions = false, addMethodSubcommands = false)
final class GpusCommand implements Callable<Integer> {
  @Option(names = "--pick", paramLabel = "N")
  private @Nullable Integer count;

  @Option(names = "--shell", paramLabel = "NAME")
  private @Nullable Shell shell;

  @Mixin private MachineOptions machine = new MachineOptions();
  @Mixin private OutputOptions output = new OutputOptions();
  private final Session session;

  GpusCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    if (count != null && count < 1) {
      throw new InputException(Text.of("gpus.pick.count"));
    }
    Analysis analysis =
        new Analysis(machine.snapshotOfDevices(session, output::matrix), output.matrix());
    List<Command> choice = count == null ? List.of() : GpuChoice.freest(analysis, count);
    Function<Style, List<String>> lines =
        style -> style.forShell(shell).lines(choice, analysis.snapshot().machine());
    output.write(
        session,
        Document.of(
            analysis.snapshot(),
            style ->
                count == null
                    ? new GpusReport(analysis, style).text()
                    : String.join("\n", lines.apply(style)) + "\n",
            style -> new GpusReport(analysis, style).json(lines.apply(style))));
    return 0;
  }
}
