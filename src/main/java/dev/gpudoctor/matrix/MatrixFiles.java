package dev.gpudoctor.matrix;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Json;
import dev.gpudoctor.model.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the matrix's files on first use, from the jar or from a user's folder. */
final class MatrixFiles {
  private static final long MAX_FILE_BYTES = 32L << 20;

  private final @Nullable Path folder;
  private final Map<String, Object> read = new ConcurrentHashMap<>();

  MatrixFiles(@Nullable Path folder) {
    this.folder = folder;
  }

  <T> T get(String name, Class<T> type) {
    Object value = read.get(name);
    return type.cast(value != null ? value : read.computeIfAbsent(name, file -> parse(file, type)));
  }

  private Object parse(String name, Class<?> type) {
    return folder == null ? EmbeddedReader.read(name, type) : parse(folder.resolve(name), type);
  }

  private static Object parse(Path file, Class<?> type) {
    String where = file.toString();
    try (InputStream in = open(file)) {
      Object value = Json.MAPPER.readValue(in, type);
      if (value == null) {
        throw new InputException(Text.of("input.field-missing", where));
      }
      Object result = value instanceof Object[] rows ? Arrays.asList(rows) : value;
      if (result instanceof List<?> rows && rows.contains(null)) {
        throw new InputException(
            Text.of("input.field-missing", where + "[" + rows.indexOf(null) + "]"));
      }
      Json.requireComplete(result, where);
      return value;
    } catch (JsonProcessingException e) {
      throw new InputException(Json.describe(where, e));
    } catch (NoSuchFileException e) {
      throw new InputException(Text.of("input.no-file", where));
    } catch (IOException e) {
      throw new InputException(Text.of("input.unreadable", where, e.getMessage()));
    }
  }

  private static InputStream open(Path file) throws IOException {
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw new InputException(Text.of("input.too-large", file, MAX_FILE_BYTES >> 20));
    }
    return Files.newInputStream(file);
  }

  List<Path> all() {
    if (folder == null) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(folder, 2, java.nio.file.FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(
              file ->
                  read.containsKey(folder.relativize(file).toString().replace('\\', '/'))
                      || MatrixFiles.class.getResource(
                              "/compat-matrix/"
                                  + folder.relativize(file).toString().replace('\\', '/'))
                          != null)
          .toList();
    } catch (IOException e) {
      throw new InputException(Text.of("input.unreadable", folder, e.getMessage()));
    }
  }
}
