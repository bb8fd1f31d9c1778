package dev.gpudoctor.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.FakeMachine;
import dev.gpudoctor.testing.Report;
import dev.gpudoctor.testing.ReportSchema;
import dev.gpudoctor.testing.Workstations;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LanguageTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "LANG=zh_CN.UTF-8,zh",
    "LANG=zh_CN.GBK LC_ALL=C,en",
    "LANG=en_US LC_MESSAGES=zh_SG,zh",
    "LANG=en_US LANGUAGE=zh_CN:en,zh",
    "LANG=C.UTF-8 LANGUAGE=zh_CN,en",
    "LANG=de_DE,en"
  })
  void localeChoosesTheLanguage(String settings, String language) {
    FakeMachine machine = new FakeMachine(root);
    Stream.of(settings.split(" "))
        .forEach(setting -> machine.env(setting.split("=")[0], setting.split("=")[1]));
    assertThat(machine.run("--help").out()).startsWith(language.equals("zh") ? "用法：" : "Usage: ");
    assertThat(machine.run("--lang=en", "--help").out()).startsWith("Usage: ");
  }

  @Test
  void helpAndUsageErrorsAreChinese() {
    FakeMachine machine = new FakeMachine(root);
    assertThat(machine.run("--lang", "zh", "--help").out()).contains("命令：", "显示版本号", "诊断本机");
    assertThat(machine.run("diff", "--help", "--lang", "zh-CN").out())
        .contains("参数：", "选项：", "两份或更多", "输出语言");
    assertThat(machine.run("--bogus", "--lang", "zh").err()).contains("未知选项 --bogus", "查看用法");
  }

  @Test
  void idsAndKeysStay() {
    Report report =
        Workstations.healthy(root)
            .check("--lang", "zh", "--require", "jax")
            .hasOnlyError("requirement-unmet");
    assertThat(report.first()).contains("要求 jax");
    assertThat(ReportSchema.violations(report.json())).isEmpty();
  }
}
