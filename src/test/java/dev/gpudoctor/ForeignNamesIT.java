package dev.gpudoctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Folders whose names are not UTF-8, as a GBK or Latin-1 locale makes them. */
@EnabledOnOs(OS.LINUX)
class ForeignNamesIT {
  @TempDir Path folder;
  private Terminal terminal;

  @BeforeEach
  void open() throws IOException {
    terminal = new Terminal(folder).withDriver("");
  }

  @AfterEach
  void removeWhatJavaCannotName() {
    terminal.must("rm -rf ./*");
  }

  @ParameterizedTest
  @CsvSource({
    "zh_CN.GBK, \\326\\320\\316\\304",
    "de_DE.ISO-8859-1, m\\374ller",
    "C.UTF-8, \\326\\320",
    "zh_CN.GBK, \\346\\267\\261\\345\\272\\246x"
  })
  void theyAreReadAndKeepTheirBytes(String locale, String octal) {
    terminal.variables.put("LANG", locale);
    String start = "name=$PWD/$(printf '" + octal + "'); export LD_LIBRARY_PATH=$name/driver; ";
    terminal.must(
        start
            + """
        python3 -m venv --without-pip env; mkdir "$name"; mv driver env "$name"
        site=$(echo "$name"/env/lib/*/site-packages); mkdir "$site/torch"
        printf "__version__ = '2.5.1+cpu'\\ncuda = None\\n" >"$site/torch/version.py\"""");
    for (String command :
        List.of(
            "gd --json --python \"$name/env\"",
            "cd \"$name\"; gd --python env -o r.json; gd --json --from \"$name/r.json\"")) {
      Report report = terminal.run(start + command).report().hasOnlyError("cpu-only-build");
      assertThat(report.json().at("/snapshot/driver/answers/value/0/result").asInt(-1)).isZero();
    }
    String faulty = start + "export LD_LIBRARY_PATH='~/cuda/lib64':$LD_LIBRARY_PATH; ";
    String kept = "; [ \"$LD_LIBRARY_PATH\" = \"$name/driver\" ]";
    terminal.must(faulty + "eval \"$(gd fix --shell bash)\"" + kept);
    terminal.must(faulty + "gd fix --shell bash -o fix.sh; . ./fix.sh" + kept);
  }
}
