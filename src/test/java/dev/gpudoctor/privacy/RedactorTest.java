package dev.gpudoctor.privacy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.report.Document;
import dev.gpudoctor.report.Format;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.report.StoredReport;
import dev.gpudoctor.report.StoredReportTest;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.report.format.JsonReport;
import dev.gpudoctor.shell.Shell;
import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedactorTest {
  private static final Snapshot SNAPSHOT = StoredReport.read(StoredReportTest.SCHEMA_1);

  private static Snapshot at(Os os, String home) {
    ObjectNode json = Json.MAPPER.valueToTree(SNAPSHOT);
    json.withObject("/machine").put("home", home).put("os", ReportView.lowerCase(os));
    return Json.MAPPER.convertValue(json, Snapshot.class);
  }

  private static Redactor redactor(boolean enabled) {
    return new Redactor(
        at(Os.LINUX, "/home/libby"),
        List.of("libby", "deploy"),
        List.of("rig7.corp.example"),
        enabled);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "/home/libby/x:/home/libby|$HOME/x:$HOME",
        "/data/libby/x /data/deploy/x|/data/$USER/x /data/user-1/x",
        "/tmp/pytest-of-libby/libbyx|/tmp/pytest-of-$USER/libbyx",
        "/home/libby2/x /home/carol|/home/user-2/x /home/user-3",
        "/mnt/c/Users/Pat O'Neil/bin|/mnt/c/Users/user-2/bin",
        "libby@rig7 rig7.corp.example|$USER@host-2 host-1",
        "mail wang@corp.example|mail email-1",
        "/net/10.1.2.3/x 172.16.0.9:80|/net/192.0.2.1/x 192.0.2.2:80",
        "fe80::1ff:fe23:4567:890a 3c:ec:ef:12:34:56|2001:db8::1 00:00:00:00:00:00",
        "Serial Number    : 1324020012345|Serial Number    : REDACTED",
        "<serial>1324020012345</serial>|<serial>REDACTED</serial>",
        "GPU-deadbeef-5e6f-7081-92a3-b4c5d6e7f809|GPU-00000002-0000-0000-0000-000000000000"
      })
  void replaces(String given, String expected) {
    assertThat(redactor(true).redact(given)).isEqualTo(expected);
    assertThat(redactor(false).redact(given)).isEqualTo(given);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nvidia-curand-cu12==10.3.5.147",
        "/opt/cudnn/9.1.0.70/lib",
        "5.15.153.1-microsoft-standard-WSL2",
        "32.0.15.6094",
        "00000000:3b:00.0",
        "12:34:56",
        "GPU-accelerated",
        "https://download.pytorch.org/whl/cu124",
        "--index-url=https://host:8443/a/b@1",
        "/home/linuxbrew/.linuxbrew",
        "cuda-keyring_1.1-1_all.deb",
        "apt-key del 7fa2af80"
      })
  void leaves(String text) {
    assertThat(redactor(true).redact(text)).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://bob:s3cr3t@host/x",
        "https://s3cr3t@host",
        "https://bob:p@s3cr3t@host",
        "https://bob:a/s3cr3t@host",
        "https://host/x?token=s3cr3t&a=1",
        "export AWS_SECRET_ACCESS_KEY=a/s3cr3t",
        "PGPASSWORD='a s3cr3t'",
        "train --api-key s3cr3t",
        "Bearer s3cr3t",
        "/opt/hf_s3cr3tAAAAAAAAAAAAAAAAAAAA/lib"
      })
  void secretsGoEvenWhereNamesStay(String text) {
    assertThat(redactor(false).redact(text)).doesNotContain("s3cr3t").contains("REDACTED");
  }

  @Test
  void processesInRawOutputLoseTheirNames() {
    assertThat(
            redactor(false)
                .redact("|    0   N/A  N/A      4242      C   python plan.py --x     512MiB |"))
        .contains("4242", "512MiB")
        .doesNotContain("plan.py");
  }

  @Test
  void windowsPathsMatchInAnyCaseAndWithEitherSlash() {
    Redactor windows =
        new Redactor(at(Os.WINDOWS, "C:\\Users\\Wang Wei"), List.of("Wang Wei"), true);
    assertThat(
            windows.redact(
                "c:/users/wang wei/x;D:\\WANG WEI\\y;\\\\files01\\cuda;C:\\Users\\Public"))
        .isEqualTo("%USERPROFILE%/x;D:\\%USERNAME%\\y;\\\\host-1\\cuda;C:\\Users\\Public");
  }

  @Test
  void whatACommandForgotToRedactIsRedactedOnce() {
    List<String> raw = List.of("/home/libby/a", "$HOME/b", "/data/libby/c", "TOKEN=abc");
    Document careless =
        Document.of(
            SNAPSHOT,
            style -> String.join(" ", raw),
            style -> json -> JsonReport.strings(json, "files", raw));
    Style style = new Style(new Messages("en"), redactor(true), Shell.BASH, false, false, UTF_8);
    for (Format format : List.of(Format.TEXT, Format.JSON)) {
      assertThat(careless.render(format, style, "1", Severity.ERROR))
          .contains("$HOME/a", "$HOME/b", "/data/$USER/c", "TOKEN=REDACTED")
          .doesNotContain("libby", "${HOME}");
    }
  }

  @Test
  void fieldsAreRedactedByWhatTheyHold() {
    Redactor redactor = redactor(true);
    assertThat(
            List.of(
                redactor.field("user", "bo"),
                redactor.field("user", "libby"),
                redactor.field("serial", "1"),
                redactor(false).field("arguments", "-x")))
        .containsExactly("user-2", "$USER", "REDACTED", "REDACTED");
  }

  @Test
  void labelledSecretsAndOtherPeoplesPlacesGo() {
    for (String text :
        List.of(
            "\"api_key\": \"zqzq\"",
            "{'hf_token': 'zqzq'}",
            "password: zqzq",
            "--hf_token zqzq",
            "Authorization: Basic zqzq",
            "eyJhbGciOiJI.eyJzqzqzqzq.c2ln",
            "https://mirror.example/t/zqzq-1234/main",
            "zqzq@163.com",
            "C:\\\\Users\\\\zqzq\\\\x",
            "/home/students/zqzq/x",
            "/home2/zqzq",
            "zqzq@gpu7:~$",
            "ip-172-31-44-7")) {
      assertThat(redactor(true).redact(text)).doesNotContain("zqzq", "gpu7", "172-31");
    }
  }
}
