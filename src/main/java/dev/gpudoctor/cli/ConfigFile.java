package dev.gpudoctor.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.gpudoctor.host.UserFile;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A project's gate, from {@code gpudoctor.toml} or {@code [tool.gpudoctor]}. It comes with a
 * checkout, so it has no key that names a program or a path.
 */
record ConfigFile(
    Path file, List<String> require, List<String> ignore, GateOptions.@Nullable Threshold failOn) {
  private static final String OWN = "gpudoctor.toml";
  private static final String PYPROJECT = "pyproject.toml";
  private static final List<String> KEYS = List.of("require", "ignore", "fail-on");
  private static final int MAX_BYTES = 1 << 20;

  /**
   * The nearest file in this folder or, inside a Git checkout, above it. Beyond that anyone may
   * have put one.
   */
  static @Nullable ConfigFile find(Path start) {
    Path top = start;
    while (top != null && !Files.exists(top.resolve(".git"))) {
      top = top.getParent();
    }
    for (Path folder = start;
        folder != null && folder.startsWith(top == null ? start : top);
        folder = folder.getParent()) {
      if (Files.isRegularFile(folder.resolve(OWN))) {
        return read(folder.resolve(OWN));
      }
      Path project = folder.resolve(PYPROJECT);
      // A project that never mentions us is not parsed: its faults are not ours to report.
      if (Files.isRegularFile(project)
          && Files.isReadable(project)
          && text(project).contains("gpudoctor")) {
        JsonNode table = Toml.parse(project).at("/tool/gpudoctor");
        if (!table.isMissingNode()) {
          return of(project, table);
        }
      }
    }
    return null;
  }

  static ConfigFile read(Path file) {
    JsonNode whole = Toml.parse(file);
    JsonNode table = whole.at("/tool/gpudoctor");
    if (table.isMissingNode() && file.endsWith(PYPROJECT)) {
      throw new InputException(Text.of("input.config-no-table", file));
    }
    return of(file, table.isMissingNode() || KEYS.stream().anyMatch(whole::has) ? whole : table);
  }

  private static ConfigFile of(Path file, JsonNode table) {
    if (!table.isObject()) {
      throw new InputException(Text.of("input.config-no-table", file));
    }
    for (Map.Entry<String, JsonNode> entry : table.properties()) {
      if (!KEYS.contains(entry.getKey())) {
        throw new InputException(Text.of("input.config-key", file, entry.getKey(), KEYS));
      }
    }
    GateOptions.Threshold failOn = null;
    if (table.has("fail-on")) {
      String typed = table.path("fail-on").asText();
      List<String> levels =
          Stream.of(GateOptions.Threshold.values()).map(ReportView::lowerCase).toList();
      if (!levels.contains(typed.toLowerCase(Locale.ROOT))) {
        throw new InputException(Text.of("input.choice", file + ": fail-on", typed, levels));
      }
      failOn = GateOptions.Threshold.valueOf(typed.toUpperCase(Locale.ROOT));
    }
    return new ConfigFile(
        file, strings(file, table, "require"), strings(file, table, "ignore"), failOn);
  }

  private static List<String> strings(Path file, JsonNode table, String key) {
    JsonNode value = table.path(key);
    List<String> strings = new ArrayList<>();
    for (JsonNode item : value.isArray() || value.isMissingNode() ? value : List.of(value)) {
      if (!item.isTextual()) {
        throw new InputException(Text.of("input.config-type", file, key));
      }
      strings.add(item.asText());
    }
    return strings;
  }

  private static String text(Path file) {
    return UserFile.text(UserFile.bytes(file, MAX_BYTES));
  }

  /** Apart, so that the parser loads only where there is a file for it. */
  private static final class Toml {
    static JsonNode parse(Path file) {
      try {
        return new TomlMapper().readTree(text(file));
      } catch (JsonProcessingException e) {
        throw new InputException(Json.describe(file.toString(), e));
      }
    }
  }
}
