package dev.gpudoctor.finding;

import dev.gpudoctor.text.Text;

/** How one link of a program stands, and on what ground. */
public record Proof(Link link, State state, Text reason) {
  /** Only evidence makes a link held. */
  public enum State {
    HELD,
    BROKEN,
    UNPROVED,
    NOT_APPLICABLE
  }
}
