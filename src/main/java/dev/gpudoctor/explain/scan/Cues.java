package dev.gpudoctor.explain.scan;

/**
 * Picks the lines that are worth a loose reading. Training output names the GPU all the time, so a
 * line is decoded only once it has shown both a subject and a complaint.
 */
final class Cues {
  private final int reach;
  private long line;
  private long first;
  private int seen;

  /**
   * @param reach how many bytes a reading takes in on each side; a longer line gets several
   */
  Cues(int reach) {
    this.reach = reach;
  }

  /** Notes a hit, and says whether it is the one that completes a pair. */
  boolean complete(int halves, long onLine, long offset) {
    if (onLine != line || offset - first > reach) {
      line = onLine;
      first = offset;
      seen = 0;
    }
    int before = seen;
    seen |= halves;
    return seen != before && seen == (Anchor.SUBJECT | Anchor.COMPLAINT);
  }
}
