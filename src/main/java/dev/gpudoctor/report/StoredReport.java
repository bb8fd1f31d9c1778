package dev.gpudoctor.report;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.model.InputException;
import dev.gpudoctor.model.Json;
import dev.gpudoctor.model.Snapshot;
import dev.gpudoctor.model.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the snapshot back from a saved report, which is untrusted input. */
public final class StoredReport {
  private static final long MAX_BYTES = 64L << 20;

  private StoredReport() {}

  public static Snapshot read(Path file) {
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw new InputException(Text.of("input.too-large", file, MAX_BYTES >> 20));
      }
      try (InputStream in = Files.newInputStream(file)) {
        return snapshotOf(file, Json.MAPPER.readTree(in));
      }
    } catch (JsonEOFException e) {
      throw new InputException(Text.of("input.report-cut", file));
    } catch (JsonProcessingException e) {
      boolean cut = e.getOriginalMessage().contains("end-of-input");
      throw new InputException(
          cut ? Text.of("input.report-cut", file) : Json.describe(file.toString(), e));
    } catch (NoSuchFileException e) {
      throw new InputException(Text.of("input.no-file", file));
    } catch (IOException e) {
      throw new InputException(Text.of("input.unreadable", file, e.getMessage()));
    }
  }

  private static Snapshot snapshotOf(Path file, JsonNode report) throws IOException {
    int schema = report.path("schemaVersion").asInt(0);
    if (schema > JsonReport.SCHEMA_VERSION) {
      throw new InputException(
          Text.of("input.report-newer", file, schema, JsonReport.SCHEMA_VERSION));
    }
    if (schema < 1 || !report.path("snapshot").isObject()) {
      throw new InputException(Text.of("input.not-a-report", file));
    }
    // A later release may add fields within the schema.
    Snapshot snapshot =
        Json.MAPPER
            .readerFor(Snapshot.class)
            .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .readValue(report.path("snapshot"));
    Json.requireComplete(snapshot, file + ": snapshot");
    return snapshot;
  }
}
