package dev.gpudoctor.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BundlesTest {
  private static final Path FOLDER = Path.of("src/main/resources/messages");

  static Stream<String> bundles() {
    return Stream.of(FOLDER.toFile().list())
        .map(file -> file.substring(0, file.lastIndexOf('_')))
        .distinct();
  }

  private static Map<String, Set<String>> placeholders(String language, String name) {
    Properties bundle = new Messages(language).bundle(name);
    return bundle.stringPropertyNames().stream()
        .collect(
            Collectors.toMap(
                key -> key,
                key ->
                    Pattern.compile("\\{\\d}")
                        .matcher(bundle.getProperty(key))
                        .results()
                        .map(MatchResult::group)
                        .collect(Collectors.toSet())));
  }

  @ParameterizedTest
  @MethodSource("bundles")
  void bothLanguagesHaveTheSameKeysAndPlaceholders(String name) {
    assertThat(placeholders(Messages.CHINESE, name))
        .containsExactlyInAnyOrderEntriesOf(placeholders(Messages.ENGLISH, name));
  }

  @ParameterizedTest
  @MethodSource("bundles")
  void chineseFitsAGbkConsole(String name) {
    assertThat(new Messages(Messages.CHINESE).bundle(name).values())
        .allMatch(text -> Charset.forName("GBK").newEncoder().canEncode(text.toString()));
  }

  @Test
  void columnsAlignByDisplayWidth() {
    Columns columns = new Columns();
    columns.add("驱动（新）", "a");
    columns.add("\u001b[1mGPU\u001b[0m", "b");
    StringBuilder out = new StringBuilder();
    columns.appendTo(out, "");
    assertThat(out.toString()).isEqualTo("驱动（新）  a\n\u001b[1mGPU\u001b[0m         b\n");
  }
}
