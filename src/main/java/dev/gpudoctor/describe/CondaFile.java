package dev.gpudoctor.describe;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Requirement;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads conda's environment.yml, with its pip section. */
final class CondaFile {
  private CondaFile() {}

  static void read(Description description, SourceFile file) {
    RequirementsFile pip = new RequirementsFile(description);
    boolean found = false;
    try (JsonParser yaml = new YAMLFactory().createParser(file.text())) {
      for (JsonToken token = yaml.nextToken(); token != null; token = yaml.nextToken()) {
        JsonStreamContext list = yaml.getParsingContext();
        String key =
            token == JsonToken.VALUE_STRING && list.inArray()
                ? list.getParent().getCurrentName()
                : null;
        String origin = file.at(yaml.currentTokenLocation().getLineNr());
        if ("pip".equals(key)) {
          pip.line(file, yaml.getText().strip(), origin);
        } else if ("dependencies".equals(key)) {
          found = true;
          add(description, yaml.getText(), origin);
        }
      }
    } catch (JsonProcessingException e) {
      throw new InputException(Json.describe(file.name(), e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!found) {
      throw new InputException(Text.of("describe.no-dependencies", file.name()));
    }
  }

  static void add(Description description, String spec, String origin) {
    Requirement requirement = TypedValues.requirement(spec);
    if (requirement != null) {
      description.add(requirement, origin, true);
    }
  }
}
