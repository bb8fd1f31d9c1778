package dev.gpudoctor.host;

import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.mozilla.universalchardet.ReaderFactory;

/** Reads a file that the user named, which may be a pipe, up to a limit. */
public final class UserFile {
  private UserFile() {}

  public static byte[] bytes(Path file, int maxBytes) {
    if (Files.isDirectory(file)) {
      throw new InputException(Text.of("input.folder", file));
    }
    try (InputStream in = Files.newInputStream(file)) {
      return bytes(file, in, maxBytes);
    } catch (NoSuchFileException e) {
      throw new InputException(Text.of("input.no-file", file));
    } catch (IOException e) {
      throw new InputException(Text.of("input.unreadable", file, AtomicFile.reason(e)));
    }
  }

  public static byte[] bytes(Object name, InputStream in, int maxBytes) throws IOException {
    byte[] content = in.readNBytes(maxBytes + 1);
    if (content.length > maxBytes) {
      throw new InputException(Text.of("input.too-large", name, maxBytes >> 20));
    }
    return content;
  }

  /** In whatever encoding an editor or a shell saved it. */
  public static String text(byte[] content) {
    StringWriter text = new StringWriter();
    try (Reader in = ReaderFactory.createBufferedReader(content, StandardCharsets.UTF_8)) {
      in.transferTo(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
