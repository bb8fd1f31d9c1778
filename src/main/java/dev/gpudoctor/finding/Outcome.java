package dev.gpudoctor.finding;

import dev.gpudoctor.snapshot.Installation;
import java.util.List;

/** What a rule can say. Saying nothing is a pass. */
public sealed interface Outcome permits Finding, Unchecked {
  /** The installations concerned, by {@link Installation#key()}. */
  List<String> affects();
}
