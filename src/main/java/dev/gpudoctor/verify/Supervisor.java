package dev.gpudoctor.verify;

import dev.gpudoctor.host.Children;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.text.Text;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the children of one run share: the turn to time, the progress line, and their end. */
final class Supervisor implements AutoCloseable {
  private static final long TURN_SECONDS = 5;

  final Excerpts excerpts;

  private final Semaphore turn = new Semaphore(1, true);
  private final Map<Process, Text> running = new LinkedHashMap<>();
  private final Consumer<List<Text>> progress;
  private final Thread onInterrupt = new Thread(this::stop);
  private @Nullable Path scratch;
  private boolean stopped;
  private volatile boolean abandoned;
  private volatile CountDownLatch room = new CountDownLatch(0);

  Supervisor(Consumer<List<Text>> progress, Matrix matrix) {
    this.excerpts = new Excerpts(matrix);
    this.progress = progress;
    Runtime.getRuntime().addShutdownHook(onInterrupt);
  }

  synchronized Process start(ProcessBuilder builder, Text activity) throws IOException {
    holdIfStopped();
    Process process = Children.start(builder);
    show(process, activity);
    return process;
  }

  synchronized void show(Process process, Text activity) {
    holdIfStopped();
    running.put(process, activity);
    progress.accept(List.copyOf(running.values()));
  }

  /** Returns when the child has given its GPU memory back. */
  void end(Process process) {
    kill(process);
    synchronized (this) {
      holdIfStopped();
      running.remove(process);
      progress.accept(List.copyOf(running.values()));
    }
  }

  /** False where another child keeps the turn too long; a disturbed figure beats none. */
  boolean takeTurn() throws InterruptedException {
    return turn.tryAcquire(TURN_SECONDS, TimeUnit.SECONDS);
  }

  void endTurn() {
    turn.release();
  }

  /**
   * Holds the frameworks' work back while a child of ours has a context, so the peaks don't add.
   */
  void reserveMemory() {
    room = new CountDownLatch(1);
  }

  void releaseMemory() {
    room.countDown();
  }

  void awaitMemory() throws InterruptedException {
    room.await();
  }

  /** Once the driver hangs, waiting for the others to hang in it tells nothing. */
  void abandon() {
    abandoned = true;
  }

  boolean isAbandoned() {
    return abandoned;
  }

  /** A private folder that goes when the run ends, however it ends. */
  synchronized Path scratch() throws IOException {
    holdIfStopped();
    if (scratch == null) {
      scratch = Files.createTempDirectory("gpudoctor-verify");
    }
    return scratch;
  }

  /** After Ctrl-C no thread may start a child, or report a killed one as a crash. */
  private void holdIfStopped() {
    while (stopped) {
      try {
        wait();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private synchronized void stop() {
    stopped = true;
    running.keySet().forEach(Children::kill);
    running.keySet().forEach(Supervisor::kill);
    progress.accept(List.of());
    if (scratch != null) {
      delete(scratch.toFile());
    }
  }

  private static void kill(Process process) {
    Children.kill(process);
    try {
      // One that is stuck in the kernel cannot be killed, and must not hold us.
      process.waitFor(3, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void delete(File file) {
    File[] entries = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
    if (entries != null) {
      Arrays.stream(entries).forEach(Supervisor::delete);
    }
    file.delete();
  }

  @Override
  public synchronized void close() {
    holdIfStopped();
    stop();
    Runtime.getRuntime().removeShutdownHook(onInterrupt);
  }
}
