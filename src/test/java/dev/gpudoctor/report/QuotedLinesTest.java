package dev.gpudoctor.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.FakeHost;
import dev.gpudoctor.testing.Run;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/** What shares a line with an error stays out of every redacted form. */
class QuotedLinesTest {
  private static final List<String> SHAPES =
      List.of(
          "\"api_key\": \"@\"",
          "{'hf_token': '@'}",
          "password: @",
          "--hf_token @",
          "Authorization: Basic @",
          "eyJhbGciOiJI.eyJ@.c2lnbmF0",
          "https://mirror.example/t/@/main",
          "@^163.com",
          "C:\\\\Users\\\\@\\\\x",
          "/home/students/@/x",
          "/home2/@",
          "@^gpu7:~$",
          "ip-172-31-44-7-@",
          "@:1234:1234 [0]",
          "10.0.0.7:@",
          "@");

  @Provide
  Arbitrary<String> shapes() {
    return Arbitraries.of(SHAPES);
  }

  @Provide
  Arbitrary<String> errors() {
    return Arbitraries.of(
        "# RuntimeError: CUDA error: no kernel image is available for execution on the device #",
        "# ImportError: libcudnn.so.8: cannot open shared object file: No such file or directory #",
        "# Error: cudnn64_8.dll not found #",
        "# RuntimeError: the NVIDIA driver could not be found #",
        "# Could not load dynamic library 'libcudart.so.11.0'; dlerror: # libcudart.so.11.0: cannot open shared object file");
  }

  @Property(tries = 80, seed = "13", shrinking = ShrinkingMode.OFF)
  void onlyTheMessageIsQuoted(@ForAll("shapes") String shape, @ForAll("errors") String error) {
    String secret = "zq7" + Integer.toHexString((shape + error).hashCode());
    String log = error.replace("#", shape.replace("@", secret).replace('^', '@')) + "\n";
    FakeHost host = new FakeHost(Path.of("/nonexistent"));
    for (String format : List.of("json", "markdown")) {
      Run run = Run.of(host, log, "explain", "-", "--log-only", "--format", format);
      assertThat(run.out())
          .as(log + run.err())
          .contains("line 1")
          .doesNotContain(secret, "172-31", "10.0.0.7");
    }
  }
}
