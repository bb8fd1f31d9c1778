package dev.gpudoctor.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.finding.Command;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.testing.Gcc;
import dev.gpudoctor.testing.ShellWords;
import dev.gpudoctor.testing.WindowsMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PowerShellTest {
  @Test
  void everyWordArrivesAsItWas(@TempDir Path folder) throws IOException {
    Gcc tools = Gcc.in(folder);
    Function<Command, String> line =
        ShellWords.writer(Shell.POWERSHELL, new WindowsMachine(folder));
    List<String> words = new ArrayList<>(ShellWords.AWKWARD);
    words.addAll(List.of("C:\\用户\\张伟；", "\u2018curly\u2019 \u201cquotes\u201d", "@splat", "1.10"));
    List<String> script = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (String word : words) {
      script.add(line.apply(new Command.Assign("ODD NAME", word)));
      script.add(line.apply(Command.run("printenv", "ODD NAME")));
      script.add(line.apply(Command.run("printf", "%s\\n", word)));
      expected.addAll(List.of(word, word));
    }
    script.add(line.apply(new Command.Assign("ODD NAME", null)));
    script.add("[int](Test-Path 'env:ODD NAME')");
    script.add(line.apply(new Command.Prepend("LIST", TargetPath.of("C:\\it's"))));
    script.add(line.apply(new Command.Prepend("LIST", TargetPath.of("C:\\$b"))));
    script.add("$env:LIST");
    expected.addAll(List.of("0", "C:\\$b;C:\\it's"));
    Files.write(folder.resolve("words.ps1"), script);
    tools.run("pwsh", "-Version");
    String output =
        tools.run(
            "env",
            "POWERSHELL_TELEMETRY_OPTOUT=1",
            "POWERSHELL_UPDATECHECK=Off",
            "pwsh",
            "-NoProfile",
            "-File",
            "words.ps1");
    assertThat(output.lines()).containsExactlyElementsOf(expected);
  }
}
