package dev.gpudoctor.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.privacy.Secrets;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What a command runs in: its streams, the user's variables, and the machine to examine.
 *
 * @param terminal whether a person is reading standard output
 * @param charset that of the two writers
 * @param inputs the files that the command has read, which no output may replace
 */
public record Session(
    InputStream in,
    PrintWriter out,
    PrintWriter err,
    boolean terminal,
    Map<String, String> variables,
    Function<Deadline, Host> host,
    Charset charset,
    String language,
    List<Path> inputs) {
  /** Leads to the file that a shell has given us with {@code <}. */
  static final Path STANDARD_INPUT = Path.of("/dev/stdin");

  public Session(
      InputStream in,
      PrintWriter out,
      PrintWriter err,
      boolean terminal,
      Map<String, String> variables,
      Function<Deadline, Host> host) {
    this(in, out, err, terminal, variables, host, UTF_8, Messages.ENGLISH, new ArrayList<>());
  }

  Session speaking(String chosen) {
    return new Session(in, out, err, terminal, variables, host, charset, chosen, inputs);
  }

  public Messages messages() {
    return new Messages(language);
  }

  /** Tells the user of a failure, on standard error. */
  void complain(Text problem) {
    err.println("gpudoctor: " + Secrets.strip(messages().render(problem)));
  }

  /** Notes an input before it is read: a closed standard input no longer leads to its file. */
  Path reading(Path file) {
    try {
      inputs.add(file.toRealPath());
    } catch (IOException noFile) {
      // Nothing is there to lose.
    }
    return file;
  }
}
