package dev.gpudoctor.model;

import java.util.List;

/** What a rule can say. Saying nothing is a pass. */
public sealed interface Outcome permits Finding, Unchecked {
  /** The installations concerned, by {@link Installation#key()}. */
  List<String> affects();
}
