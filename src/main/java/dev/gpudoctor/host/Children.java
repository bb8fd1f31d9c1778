package dev.gpudoctor.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.text.RawText;
import dev.gpudoctor.text.Reason;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Runs child processes under a deadline and a size cap, and leaves none behind. */
public final class Children {
  private static final int MAX_OUTPUT_BYTES = 1 << 20;
  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  private static final Duration LAST_WAIT = Duration.ofMillis(500);

  /** Taken for good at the exit: a probe whose child was killed must not start the next one. */
  private static final ReadWriteLock STARTING = new ReentrantReadWriteLock();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Children::killAll));
  }

  private Children() {}

  /** Starts a child that is killed, with its descendants, when we exit. */
  public static Process start(ProcessBuilder builder) throws IOException {
    STARTING.readLock().lock();
    try {
      Process process = builder.start();
      RUNNING.add(process);
      return process;
    } finally {
      STARTING.readLock().unlock();
    }
  }

  /** Each wait is bounded, as a start or a process may be stuck on a dead mount. */
  private static void killAll() {
    new Deadline(LAST_WAIT).await(Deadline.start(Executors.callable(STARTING.writeLock()::lock)));
    List<Process> left = List.copyOf(RUNNING);
    left.forEach(Children::kill);
    Deadline last = new Deadline(LAST_WAIT);
    last.await(Deadline.start(Strays::kill));
    for (Process process : left) {
      if (process.isAlive()) {
        last.await(Deadline.start(process::waitFor));
      }
    }
  }

  public static void kill(Process process) {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.toHandle().destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
    RUNNING.remove(process);
  }

  /**
   * Returns when the child closes its output.
   *
   * @param own whether it is ours, and so has nothing left to do by then. It is killed and not
   *     waited for, as the kernel takes some 60 ms to release a process's hold on the GPU.
   */
  static Fact<String> output(
      List<String> command,
      Map<String, String> variables,
      Deadline deadline,
      Charset charset,
      boolean own) {
    ProcessBuilder builder = NativeNames.child(command, variables);
    builder.environment().put(Strays.VARIABLE, Strays.MARK);
    try {
      Process process = start(builder);
      process.getOutputStream().close();
      // Ends before the caller's own wait does, so that the reason names the program.
      Fact<byte[]> output =
          deadline
              .share(0.9)
              .await(Deadline.start(() -> process.getInputStream().readNBytes(MAX_OUTPUT_BYTES)));
      if (output.value() != null && output.value().length < MAX_OUTPUT_BYTES) {
        if (own) {
          process.toHandle().destroyForcibly();
          RUNNING.remove(process);
        }
        return Fact.of(
            charset.equals(UTF_8)
                ? RawText.of(output.value())
                : new String(output.value(), charset));
      }
      kill(process);
      return Fact.unavailable(
          Objects.requireNonNullElse(output.unavailable(), Reason.FLOOD.stored()));
    } catch (IOException e) {
      // The JDK tells EAGAIN and ENOMEM only by their numbers.
      if (String.valueOf(e.getMessage()).matches("(?s).*\\berror[=:] ?1[12]\\b.*")) {
        throw new OutOfMemoryError(e.getMessage());
      }
      return Fact.unavailable(String.valueOf(e.getMessage()));
    }
  }
}
