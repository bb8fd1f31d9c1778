package dev.gpudoctor.cli;

import dev.gpudoctor.host.Deadline;
import java.io.File;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Our side of the agreement with the launcher scripts. A JVM that cannot start exits 1, so under a
 * launcher findings leave by another code, which it turns back.
 */
final class Launcher {
  private static final @Nullable Integer FINDINGS_CODE =
      Integer.getInteger("gpudoctor.findingsCode");
  private static final long WATCH_MILLIS = 1000;

  private Launcher() {}

  /** What is left to a thread's own handler is a lack of threads or memory, which is told once. */
  static void silenceThreads() {
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {});
  }

  static void exit(int code) {
    System.exit(code == Main.FINDINGS && FINDINGS_CODE != null ? FINDINGS_CODE : code);
  }

  /** A launcher that is killed cannot pass the signal on, so we end when it is gone. */
  static void watch() {
    Long launcher = Long.getLong("gpudoctor.launcher");
    if (launcher != null && new File("/proc/" + launcher).exists()) {
      Future<?> unused =
          Deadline.start(
              () -> {
                do {
                  Thread.sleep(WATCH_MILLIS);
                } while (ProcessHandle.current()
                    .parent()
                    .map(ProcessHandle::pid)
                    .orElse(launcher)
                    .equals(launcher));
                System.exit(Main.OUR_FAULT);
                return launcher;
              });
    }
  }
}
