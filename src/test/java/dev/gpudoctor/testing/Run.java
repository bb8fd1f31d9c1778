package dev.gpudoctor.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.cli.Main;
import dev.gpudoctor.cli.Session;
import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.snapshot.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;

/** A command's exit code and output. */
public record Run(int code, String out, String err) {
  /** Runs a command in this JVM, on that host, with this text on standard input. */
  public static Run of(FakeHost host, String input, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Function<Deadline, Host> machine =
        deadline -> {
          host.deadline = deadline;
          return host;
        };
    int code =
        Main.run(
            new Session(
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new PrintWriter(out),
                new PrintWriter(err),
                false,
                host.variables,
                machine),
            arguments);
    return new Run(code, out.toString(), err.toString());
  }

  /** Runs a real process, with only these variables. */
  public static Run process(Path folder, Map<String, String> variables, String... command) {
    try {
      Path errors = Files.createTempFile("gpudoctor", ".err");
      ProcessBuilder builder =
          new ProcessBuilder(command).directory(folder.toFile()).redirectError(errors.toFile());
      builder.environment().clear();
      builder.environment().putAll(variables);
      Process process = builder.start();
      process.getOutputStream().close();
      String out = new String(process.getInputStream().readAllBytes(), UTF_8);
      Run run =
          new Run(
              process.onExit().join().exitValue(),
              out,
              new String(Files.readAllBytes(errors), UTF_8));
      Files.delete(errors);
      return run;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public JsonNode json() {
    assertThat(code).as(err).isLessThan(2);
    try {
      return Json.MAPPER.readTree(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Report report() {
    return new Report(json());
  }
}
