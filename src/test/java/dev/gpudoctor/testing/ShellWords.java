package dev.gpudoctor.testing;

import dev.gpudoctor.Doctor;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.probe.Prober;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.shell.Spelling;
import dev.gpudoctor.snapshot.Snapshot;
import java.util.List;
import java.util.function.Function;

/** Words that a shell would mangle if they were quoted carelessly. */
public final class ShellWords {
  public static final List<String> AWKWARD =
      List.of(
          "C:\\Program Files (x86)\\a & b",
          "C:\\two words\\",
          "it's",
          "%PATH%",
          "100%",
          "$env:PATH `n $(1)",
          "a^b|c<d>e",
          "say \"hi\" & go",
          "numpy>=1.20,<2",
          "-Dx.y=1",
          "a;b",
          "wow!");

  private ShellWords() {}

  /** The line for a shell on a Windows machine, with nothing redacted. */
  public static Function<Command, String> writer(Shell shell, WindowsMachine machine) {
    Snapshot snapshot =
        Doctor.examine(machine.host, new Prober.Request(null, null, false), Matrix::embedded);

    return command -> shell.line(command, snapshot.machine(), Spelling.AS_IT_IS);
  }
}
