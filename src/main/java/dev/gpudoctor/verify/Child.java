package dev.gpudoctor.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.NativeNames;
import dev.gpudoctor.probe.KeyValues;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.RawText;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.verify.child.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows one child process step by step. A crash or a silence ends the step that it is in. */
final class Child {
  /**
   * What to start.
   *
   * @param firstStep the step that it is in until it names one
   * @param patience the time allowed for each step
   */
  record Launch(
      Text who,
      List<String> command,
      Map<String, String> variables,
      String input,
      String firstStep,
      Duration patience) {}

  /** The step of a program that reports only by its exit code. */
  static final String COMPILE = "compile";

  private static final int MAX_LINE = 4096;
  private static final int MAX_DETAIL = 300;
  private static final long POLL_MILLIS = 50;
  private static final Pattern COMPLAINT =
      Pattern.compile("(?i)error|fatal|fail|could not|cannot|unable|invalid|not found|no such");
  private static final Map<Integer, String> SIGNALS =
      Map.of(
          132, "SIGILL", 134, "SIGABRT", 135, "SIGBUS", 136, "SIGFPE", 137, "SIGKILL", 139,
          "SIGSEGV");

  private final Supervisor supervisor;
  private final Launch launch;
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>(1000);
  private final List<Step> steps = new ArrayList<>();
  private final List<TargetPath> loaded = new ArrayList<>();
  private volatile @Nullable String complaint;
  private @Nullable String current;
  private boolean hasTurn;

  private Child(Supervisor supervisor, Launch launch) {
    this.supervisor = supervisor;
    this.launch = launch;
    this.current = launch.firstStep();
  }

  /** Runs it to its end. It then has at least one step. */
  static Child run(Supervisor supervisor, Launch launch) {
    Child child = new Child(supervisor, launch);
    ProcessBuilder builder = NativeNames.child(launch.command(), launch.variables());
    try {
      Process process = supervisor.start(builder, launch.who());
      try {
        child.follow(process);
      } finally {
        child.endTurn();
        supervisor.end(process);
      }
    } catch (IOException | InterruptedException e) {
      child.steps.add(Step.skipped(launch.firstStep(), "no-start", String.valueOf(e.getMessage())));
    }
    return child;
  }

  List<Step> steps() {
    return steps;
  }

  List<TargetPath> loaded() {
    return loaded;
  }

  private void follow(Process process) throws InterruptedException {
    Future<?> reader = Deadline.start(() -> read(process));
    Future<?> unused = Deadline.start(() -> tell(process, launch.input()));
    Deadline deadline = new Deadline(launch.patience());
    while (true) {
      boolean dead = !process.isAlive();
      if (dead) {
        // A grandchild may hold the output open for ever.
        new Deadline(Duration.ofMillis(events.isEmpty() ? 500 : 0)).await(reader);
      }
      String event = events.poll(dead ? 0 : POLL_MILLIS, TimeUnit.MILLISECONDS);
      if ("done".equals(event) && !steps.isEmpty()) {
        return;
      } else if (event != null) {
        handle(process, event.split("\t", -1));
        deadline = new Deadline(launch.patience());
      } else if (dead) {
        exited(process.exitValue());
        return;
      } else if (supervisor.isAbandoned()) {
        end(Step.Status.SKIPPED, Text.of("verify.skipped.driver"), Map.of());
        return;
      } else if (deadline.remainingNanos() == 0) {
        end(Step.Status.HUNG, Text.of("verify.silence", deadline.seconds()), Map.of());
        return;
      }
    }
  }

  private boolean read(Process process) throws IOException, InterruptedException {
    try (InputStream in = process.getInputStream()) {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (int c = in.read(); c >= 0; c = in.read()) {
        if (c == '\n') {
          hear(RawText.of(line.toByteArray()).strip());
          line.reset();
        } else if (line.size() < MAX_LINE) {
          line.write(c);
        }
      }
      hear(RawText.of(line.toByteArray()).strip());
    }
    return true;
  }

  /** Of all else that is printed, a compiler's first complaint counts, and a program's last. */
  private void hear(String line) throws InterruptedException {
    if (line.startsWith(Wire.MARK)) {
      complaint = line.startsWith(Wire.MARK + "begin") ? null : complaint;
      events.put(line.substring(Wire.MARK.length()));
    } else if ((complaint == null || !launch.firstStep().equals(COMPILE))
        && COMPLAINT.matcher(line).find()) {
      // A Python warning begins with its place in the framework's source.
      complaint = line.replaceFirst("^.*?\\.py:\\d+: ", "");
    }
  }

  private static boolean tell(Process process, String text) {
    try {
      process.getOutputStream().write(text.getBytes(UTF_8));
      process.getOutputStream().flush();
      return true;
    } catch (IOException diedAndItsExitCodeWillSayHow) {
      return false;
    }
  }

  private void handle(Process process, String[] event) throws InterruptedException {
    Map<String, String> fields =
        KeyValues.parse(String.join("\n", Arrays.copyOfRange(event, 1, event.length)), '=');
    String detail = fields.getOrDefault("detail", "");
    switch (event[0]) {
      case "begin" -> {
        current = fields.getOrDefault("step", launch.firstStep());
        supervisor.show(
            process, Text.of("verify.activity", launch.who(), Text.of("verify.step." + current)));
      }
      case "room" -> {
        supervisor.awaitMemory();
        tell(process, "\n");
      }
      case "turn" -> {
        hasTurn = supervisor.takeTurn();
        tell(process, "\n");
      }
      case "loaded" -> loaded.add(TargetPath.of(fields.getOrDefault("path", "?")));
      case "passed" -> {
        Map<String, Double> figures = new TreeMap<>();
        fields.forEach((name, value) -> figures.put(name, Double.valueOf(value)));
        end(Step.Status.PASSED, null, figures);
      }
      case "skipped" -> end(Step.Status.SKIPPED, Text.of("verify.skipped." + detail), Map.of());
      case "wrong" -> end(Step.Status.WRONG, Text.of("verify.differs", brief(detail)), Map.of());
      case "fallback" ->
          end(Step.Status.FALLBACK, withComplaint(Text.literal(brief(detail))), Map.of());
      case "raised" ->
          end(Step.Status.ERROR, Text.literal(supervisor.excerpts.of(brief(detail))), Map.of());
      default -> end(Step.Status.ERROR, Text.literal(brief(detail)), Map.of());
    }
  }

  private void exited(int code) {
    if (code == 0 && steps.isEmpty() && COMPILE.equals(current)) {
      end(Step.Status.PASSED, null, Map.of());
      return;
    }
    String signal = code < 0 ? "0x" + Integer.toHexString(code) : SIGNALS.get(code);
    Text how = signal != null ? Text.literal(signal) : Text.of("verify.exit", code);
    end(
        signal == null && COMPILE.equals(current) ? Step.Status.ERROR : Step.Status.CRASHED,
        withComplaint(how),
        Map.of());
  }

  private Text withComplaint(Text what) {
    String said = complaint;
    return said == null ? what : Text.of("common.noted", what, supervisor.excerpts.of(brief(said)));
  }

  private void end(Step.Status status, @Nullable Text detail, Map<String, Double> figures) {
    // Between two steps, a death belongs to the one before.
    String name = current != null ? current : steps.remove(steps.size() - 1).name();
    steps.add(new Step(name, status, detail, figures));
    current = null;
    endTurn();
  }

  private void endTurn() {
    if (hasTurn) {
      hasTurn = false;
      supervisor.endTurn();
    }
  }

  private static String brief(String line) {
    return line.length() <= MAX_DETAIL ? line : line.substring(0, MAX_DETAIL) + "...";
  }
}
