package dev.gpudoctor.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.gpudoctor.snapshot.Json;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** The published schema. */
public final class ReportSchema {
  private static final Schema SCHEMA = load();

  private ReportSchema() {}

  private static Schema load() {
    try {
      return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
          .getSchema(Json.MAPPER.readTree(new File("docs/report.schema.json")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<String> violations(JsonNode report) {
    return SCHEMA.validate(report).stream().map(Object::toString).toList();
  }
}
