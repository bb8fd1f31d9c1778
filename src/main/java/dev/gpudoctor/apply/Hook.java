package dev.gpudoctor.apply;

import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.text.InputException;
import dev.gpudoctor.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a hook says of itself on its first line, so that a later run can add to it or take it out.
 *
 * @param folders those that it had to make
 */
record Hook(int format, List<Edit> edits, List<String> folders) {
  static final int FORMAT = 2;
  static final Hook NONE = new Hook(FORMAT, List.of(), List.of());

  static Hook read(Path file, String heading) {
    try {
      Hook hook = Json.MAPPER.readValue(Base64.getUrlDecoder().decode(heading), Hook.class);
      if (hook != null && hook.format() >= 1 && hook.format() <= FORMAT) {
        return hook;
      }
    } catch (IOException | IllegalArgumentException e) {
      throw new InputException(Text.of("apply.foreign-hook", file));
    }
    throw new InputException(Text.of("apply.foreign-hook", file));
  }

  String heading() throws IOException {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(Json.MAPPER.writeValueAsBytes(this));
  }

  Hook with(List<Edit> more, List<String> made) {
    Stream<Edit> old = format == 1 ? edits.stream().map(FormatOne::migrated) : edits.stream();
    return new Hook(
        FORMAT,
        Stream.concat(old, more.stream()).distinct().toList(),
        Stream.concat(folders.stream(), made.stream()).distinct().toList());
  }
}
