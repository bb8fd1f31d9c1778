package dev.gpudoctor.host;

import dev.gpudoctor.model.Fact;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** Writes a file so that it is either whole or as it was. */
public final class AtomicFile {
  private AtomicFile() {}

  public static void write(Path file, byte[] content) throws IOException {
    boolean exists = Files.exists(file);
    // A device or pipe, such as /dev/stdout, cannot be replaced.
    if (exists && !Files.isRegularFile(file)) {
      Files.write(file, content);
      return;
    }
    Path target = exists ? file.toRealPath() : file.toAbsolutePath();
    // Not the process id: containers and cluster nodes that share a folder repeat those.
    Path draft =
        target.resolveSibling(
            "."
                + target.getFileName()
                + "."
                + Long.toHexString(ThreadLocalRandom.current().nextLong())
                + ".tmp");
    try {
      Files.write(draft, new byte[0], StandardOpenOption.CREATE_NEW);
      if (exists && File.separatorChar == '/') {
        Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
      }
      Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** The cause of a failure, without the draft's name. */
  public static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such folder";
    }
    if (failure instanceof FileSystemException e) {
      return Objects.requireNonNullElse(e.getReason(), Fact.DENIED);
    }
    return String.valueOf(failure.getMessage());
  }
}
