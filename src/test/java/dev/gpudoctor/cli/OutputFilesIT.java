package dev.gpudoctor.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.Run;
import dev.gpudoctor.testing.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Outputs in a real shell: a stream is written to, and an input is never replaced. */
@EnabledOnOs(OS.LINUX)
class OutputFilesIT {
  @TempDir Path folder;
  private Terminal terminal;

  @BeforeEach
  void open() throws IOException {
    terminal = new Terminal(folder);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-o /dev/stdout",
        "-o /dev/fd/1",
        "-o job.log",
        "-o link",
        "-o /dev/fd/7 7>&1",
        "-o /dev/null --also text=/dev/stderr 2>&1"
      })
  void aLogKeepsItsEarlierAndLaterLines(String output) {
    for (String redirect : List.of(">", ">>")) {
      String log =
          terminal.must(
              "rm -f job.log; ln -sf /dev/stdout link; { echo before; gd compat torch==2.5.1 "
                  + output
                  + "; echo after; } "
                  + redirect
                  + " job.log; cat job.log");
      assertThat(log).startsWith("before\ngpudoctor").contains("torch").endsWith("\nafter\n");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "explain r.txt --log-only -o r.txt",
        "explain - --log-only -o r.txt <r.txt",
        "compat -f r.txt -o ./r.txt",
        "compat -f r.txt -o hard",
        "compat -f soft --also text=r.txt",
        "compat -f outer.in -o r.txt",
        "compat -f - -o r.txt <r.txt",
        "check --from a.json -o a.json",
        "plan torch --from a.json -o a.json",
        "diff a.json b.json -o b.json",
        "compat torch -o gpudoctor.toml",
        "compat torch -o new --also json=new"
      })
  void anInputIsNeverAnOutput(String command) {
    String before =
        terminal.must(
            """
        echo torch==2.5.1 >r.txt; ln r.txt hard; ln -s r.txt soft; echo '-r r.txt' >outer.in; echo 'ignore = []' >gpudoctor.toml
        gd compat torch==2.5.1 -o a.json; cp a.json b.json; cksum *""");
    Run run = terminal.run("gd " + command);
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains("nothing was written");
    assertThat(terminal.must("cksum *")).isEqualTo(before);
  }
}
