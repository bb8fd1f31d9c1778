package dev.gpudoctor.cli;

import dev.gpudoctor.Doctor;
import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.host.MountedHost;
import dev.gpudoctor.host.NativeNames;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.probe.Prober;
import dev.gpudoctor.report.StoredReport;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose the machine and the environment to examine. */
final class MachineOptions {
  static final int DEFAULT_TIMEOUT_SECONDS = 10;
  private static final int MAX_TIMEOUT_SECONDS = 86_400;

  @Option(names = "--python", paramLabel = "EXE_OR_DIR")
  private @Nullable String python;

  @Option(names = "--all-envs")
  private boolean allEnvironments;

  @Option(names = "--root", paramLabel = "DIR")
  private @Nullable Path root;

  @Option(names = "--from", paramLabel = "REPORT")
  private @Nullable Path report;

  @Option(names = "--matconvnet", paramLabel = "DIR")
  private @Nullable String matconvnet;

  @Option(names = "--static")
  private boolean filesOnly;

  @Option(names = "--timeout", paramLabel = "SECONDS")
  private double timeout = DEFAULT_TIMEOUT_SECONDS;

  boolean isLive() {
    return report == null && root == null;
  }

  Duration timeout() {
    return seconds(timeout);
  }

  static Duration seconds(double timeout) {
    if (!(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS)) {
      throw new InputException(Text.of("input.timeout", MAX_TIMEOUT_SECONDS));
    }
    return Duration.ofMillis((long) Math.ceil(timeout * 1000));
  }

  /**
   * The facts: from the report, or probed now. A command that needs no word from the driver saves
   * the wait.
   */
  Snapshot snapshot(Session session, Supplier<Matrix> matrix, boolean needsDriver) {
    return snapshot(session, matrix, needsDriver, false, provisional -> {});
  }

  /** The facts, for a report that is rehearsed while the driver's answer is awaited. */
  Snapshot snapshotToReport(Session session, OutputOptions output) {
    return snapshot(
        session, output::matrix, true, false, provisional -> output.rehearse(session, provisional));
  }

  /** The facts, with each GPU's properties and users. */
  Snapshot snapshotOfDevices(Session session, Supplier<Matrix> matrix) {
    return snapshot(session, matrix, true, true, provisional -> {});
  }

  private Snapshot snapshot(
      Session session,
      Supplier<Matrix> matrix,
      boolean needsDriver,
      boolean deviceDetail,
      Consumer<Doctor.Result> rehearsal) {
    if (report == null) {
      Deadline deadline = new Deadline(timeout());
      return Doctor.examine(
          root == null ? session.host().apply(deadline) : mountInTime(root, deadline),
          new Prober.Request(
              pythonInsideRoot(),
              matconvnet,
              needsDriver && !filesOnly,
              allEnvironments,
              deviceDetail),
          matrix,
          rehearsal);
    }
    if (python != null || root != null || allEnvironments) {
      throw new InputException(
          Text.of(
              "input.exclusive",
              python != null ? "--python" : root != null ? "--root" : "--all-envs",
              "--from"));
    }
    return StoredReport.read(session.reading(report));
  }

  /** The folder may be a dead mount. */
  private static Host mountInTime(Path folder, Deadline deadline) {
    Fact<Host> host = deadline.await(Deadline.start(() -> mount(folder, deadline)));
    if (host.value() == null) {
      throw new InputException(
          Text.of("input.unreadable", folder, Reason.text(String.valueOf(host.unavailable()))));
    }
    return host.value();
  }

  private static Host mount(Path folder, Deadline deadline) {
    if (!Files.isDirectory(folder)) {
      throw new InputException(Text.of("environment.root.no-folder", folder));
    }
    Host host = new MountedHost(folder.toAbsolutePath(), deadline);
    if (host.exists(TargetPath.of("/Windows/System32"))) {
      throw new InputException(Text.of("environment.root.windows", folder));
    }
    if (Stream.of("/etc", "/usr", "/opt", "/home").map(TargetPath::of).noneMatch(host::exists)) {
      throw new InputException(Text.of("environment.root.no-system", folder));
    }
    return host;
  }

  /** A shell completes the path as it is seen from outside, and that is taken too. */
  private @Nullable String pythonInsideRoot() {
    if (root == null || python == null) {
      return python;
    }
    Path outside = NativeNames.path(python).toAbsolutePath().normalize();
    Path top = root.toAbsolutePath().normalize();
    return outside.startsWith(top) && top.getParent() != null
        ? "/" + NativeNames.name(top.relativize(outside))
        : python;
  }
}
