package dev.gpudoctor.host;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.text.Reason;
import dev.gpudoctor.text.Text;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Replaces files so that either all are whole or all are as they were, with owner and mode. */
public final class AtomicFile {
  /** Says which of several files could not be written. */
  public static final class Failure extends IOException {
    private final transient Path file;

    Failure(Path file, IOException cause) {
      super(stored(cause), cause);
      this.file = file;
    }

    public Path file() {
      return file;
    }
  }

  private final Path target;
  private final Path draft;
  private final Path spare;
  private final boolean existed;
  private final byte @Nullable [] content;
  private boolean inPlace;

  private AtomicFile(Path file, byte @Nullable [] content) throws IOException {
    this.existed = Files.exists(file);
    this.target = existed && content != null ? file.toRealPath() : file.toAbsolutePath();
    this.content = content;
    // Not the process id: containers and cluster nodes that share a folder repeat those.
    String name = ".gpudoctor-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    this.draft = target.resolveSibling(name + ".tmp");
    this.spare = target.resolveSibling(name + ".old");
  }

  public static void write(Path file, byte[] content) throws Failure {
    writeAll(Map.of(file, Optional.of(content)));
  }

  /** A file with no content is deleted. */
  public static void writeAll(Map<Path, Optional<byte[]>> contents) throws Failure {
    List<AtomicFile> files = new ArrayList<>();
    int done = 0;
    Path current = Path.of("");
    try {
      for (Map.Entry<Path, Optional<byte[]>> entry : contents.entrySet()) {
        current = entry.getKey();
        files.add(new AtomicFile(current, entry.getValue().orElse(null)));
        files.get(files.size() - 1).prepare();
      }
      for (; done < files.size(); done++) {
        current = files.get(done).target;
        files.get(done).commit();
      }
    } catch (IOException e) {
      files.subList(0, done).forEach(file -> file.rollBack(e));
      throw new Failure(current, e);
    } finally {
      files.forEach(AtomicFile::tidy);
    }
  }

  private void prepare() throws IOException {
    if (existed) {
      target.getFileSystem().provider().checkAccess(target, AccessMode.WRITE);
      Files.copy(target, spare, StandardCopyOption.COPY_ATTRIBUTES);
      Files.copy(target, draft, StandardCopyOption.COPY_ATTRIBUTES);
      // Only root can give a file away. Anyone else keeps its owner by writing into it.
      inPlace = !ownership(draft).equals(ownership(target));
    }
    if (content != null) {
      Files.write(
          draft,
          content,
          existed ? StandardOpenOption.TRUNCATE_EXISTING : StandardOpenOption.CREATE_NEW,
          StandardOpenOption.WRITE,
          StandardOpenOption.DSYNC);
    }
  }

  private static Map<String, Object> ownership(Path file) throws IOException {
    return File.separatorChar == '/' ? Files.readAttributes(file, "unix:uid,gid") : Map.of();
  }

  private void commit() throws IOException {
    if (content == null) {
      Files.delete(target);
    } else {
      put(draft);
    }
  }

  private void put(Path source) throws IOException {
    if (inPlace) {
      Files.write(target, Files.readAllBytes(source));
    } else {
      Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private void rollBack(IOException cause) {
    try {
      if (existed) {
        put(spare);
      } else {
        Files.delete(target);
      }
    } catch (IOException e) {
      cause.addSuppressed(e);
    }
  }

  private void tidy() {
    try {
      Files.deleteIfExists(draft);
      Files.deleteIfExists(spare);
    } catch (IOException folderIsClosed) {
      // Then neither was made.
    }
  }

  /** Gives something new to the owner of its folder, so that root leaves nothing of its own. */
  public static void adopt(Path made) throws IOException {
    if ("root".equals(System.getProperty("user.name"))) {
      for (Map.Entry<String, Object> id : ownership(requireNonNull(made.getParent())).entrySet()) {
        Files.setAttribute(made, "unix:" + id.getKey(), id.getValue(), LinkOption.NOFOLLOW_LINKS);
      }
    }
  }

  /** The cause of a failure, without the draft's name. */
  public static Text reason(IOException failure) {
    return Reason.text(stored(failure));
  }

  private static String stored(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return Reason.NO_FOLDER.stored();
    }
    if (failure instanceof FileSystemException e) {
      return Objects.requireNonNullElse(e.getReason(), Reason.DENIED.stored());
    }
    return String.valueOf(failure.getMessage());
  }
}
