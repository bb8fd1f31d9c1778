package dev.gpudoctor.report;

import dev.gpudoctor.host.AtomicFile;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file that the user named, which may be a pipe, up to a limit. */
public final class UserFile {
  private UserFile() {}

  public static byte[] bytes(Path file, int maxBytes) {
    if (Files.isDirectory(file)) {
      throw new InputException(Text.of("input.folder", file));
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(maxBytes + 1);
      if (content.length > maxBytes) {
        throw new InputException(Text.of("input.too-large", file, maxBytes >> 20));
      }
      return content;
    } catch (NoSuchFileException e) {
      throw new InputException(Text.of("input.no-file", file));
    } catch (IOException e) {
      throw new InputException(Text.of("input.unreadable", file, AtomicFile.reason(e)));
    }
  }
}
