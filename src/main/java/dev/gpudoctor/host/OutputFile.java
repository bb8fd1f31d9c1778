package dev.gpudoctor.host;

import com.sun.jna.NativeLong;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A place that the user named for a result: a file to replace, or a stream to write to. */
public record OutputFile(Path path) {
  public static final int STANDARD_OUTPUT = 1;
  public static final int STANDARD_ERROR = 2;
  private static final int NONE = -1;
  private static final int MAX_LINKS = 40;
  private static final Pattern DESCRIPTOR =
      Pattern.compile("/(?:dev|proc/(\\d+)(?:/task/\\d+)?)/fd/(\\d{1,9})");

  /** The open descriptor of ours that it leads to; negative where there is none. */
  public int descriptor() {
    Matcher named = descriptorName();
    if (named != null
        && (named.group(1) == null
            || Long.parseLong(named.group(1)) == ProcessHandle.current().pid())) {
      return Integer.parseInt(named.group(2));
    }
    // As in "-o job.log >> job.log".
    return IntStream.of(STANDARD_OUTPUT, STANDARD_ERROR)
        .filter(each -> isSameFile(Path.of("/dev/fd/" + each)))
        .findFirst()
        .orElse(NONE);
  }

  private @Nullable Matcher descriptorName() {
    try {
      Path at = path.toAbsolutePath();
      for (int links = 0; links < MAX_LINKS && at.getParent() != null; links++) {
        at = at.getParent().toRealPath().resolve(at.getFileName());
        Matcher named = DESCRIPTOR.matcher(at.toString());
        if (named.matches() || !Files.isSymbolicLink(at)) {
          return named.matches() ? named : null;
        }
        at = at.resolveSibling(Files.readSymbolicLink(at));
      }
    } catch (IOException noSuchFolder) {
      // The write will say so.
    }
    return null;
  }

  public boolean isStream() {
    return descriptor() != NONE
        || descriptorName() != null
        || (Files.exists(path) && !Files.isRegularFile(path));
  }

  /** By identity: links and other spellings of a file are that file. */
  public boolean isSameFile(Path other) {
    try {
      return Files.isRegularFile(path) && Files.isSameFile(path, other);
    } catch (IOException missing) {
      return false;
    }
  }

  public void write(byte[] content) throws IOException {
    int descriptor = descriptor();
    if (descriptor != NONE) {
      writeTo(descriptor, content);
    } else if (isStream()) {
      Files.write(path, content, StandardOpenOption.APPEND);
    } else {
      AtomicFile.write(path, content);
    }
  }

  /** Opening it anew would lose the position that the shell's later lines go on from. */
  private static void writeTo(int descriptor, byte[] content) throws IOException {
    try {
      for (int done = 0; done < content.length; ) {
        byte[] rest = Arrays.copyOfRange(content, done, content.length);
        done +=
            com.sun.jna.Function.getFunction("c", "write", com.sun.jna.Function.THROW_LAST_ERROR)
                .invokeInt(new Object[] {descriptor, rest, new NativeLong(rest.length)});
      }
    } catch (com.sun.jna.LastErrorException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
