package dev.gpudoctor.finding;

import dev.gpudoctor.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A check that could not be made. For the programs that it affects, its link is unproved. */
public record Unchecked(Text what, Text reason, @Nullable Link link, List<String> affects)
    implements Outcome {
  public Unchecked(Text what, Text reason) {
    this(what, reason, null, List.of());
  }
}
