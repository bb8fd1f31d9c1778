package dev.gpudoctor.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.command.FindingPageReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class FindingPagesTest {
  private final FindingPageReport pages = new FindingPageReport(new Messages(Messages.ENGLISH));

  @Test
  void theReferenceIsWhatExplainPrints() throws IOException {
    Path file = Path.of("docs/findings.md");
    if (System.getProperty("update") != null) {
      Files.writeString(file, pages.reference());
    }
    assertThat(Files.readString(file)).isEqualToNormalizingNewlines(pages.reference());
    String sentence = new Messages(Messages.ENGLISH).render(FindingId.LIBRARY_SHADOWED.fix());
    assertThat(pages.reference()).contains(sentence);
    assertThat(Logs.run(new byte[0], "library-shadowed").out().replaceAll("\\s+", " "))
        .contains(sentence);
  }

  @Test
  void chineseIsWrappedToTheTerminalAndLosesNothing() {
    for (FindingId each : FindingId.values()) {
      String id = each.toString();
      String page = Logs.run(new byte[0], id, "--lang", "zh").out();
      assertThat(page.lines())
          .allMatch(
              line ->
                  line.replaceAll("[^ -~]", "xx").length() <= 100 || line.matches(" *`[^`]*`.?"))
          .noneMatch(line -> line.matches(" *[，。；）].*"));
      String fix = Logs.run(new byte[0], id, "--lang", "zh", "--json").json().path("fix").asText();
      assertThat(page.replaceAll("\\s", "")).contains(fix.replaceAll("\\s", ""));
    }
  }
}
