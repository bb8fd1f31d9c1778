package dev.gpudoctor.explain.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.explain.signature.Signature;
import dev.gpudoctor.explain.signature.Template;
import dev.gpudoctor.explain.signature.Vocabulary;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes a log's bytes as they come, in constant memory. Only text near an anchor is decoded. */
public final class LogScanner extends OutputStream {
  private static final int BEFORE = 900;
  private static final int AFTER = 1100;
  private static final int BUFFER = 128 << 10;
  private static final int WORDING_REACH = 160;
  private static final int LINE_REACH = 400;
  private static final int MAX_WORDINGS = 20_000;
  private static final int MAX_PER_SIGNATURE = 24;

  /** After so many lines that differ only in their digits, the rest are counted and not read. */
  private static final int CLOSE_READS = 16;

  /** A log can be all cues and no faults, so loose readings are rationed, except at its end. */
  private static final int LOOSE_READS = 2000;

  /** So is an anchor that the log uses as an ordinary word, after this many readings in vain. */
  private static final int VAIN_READS = 500;

  /** How often one anchor led to one sighting. A line may hold several of its anchors. */
  private static final class Tally {
    long count;
  }

  private static final class Wording {
    int reads;
    Set<Tally> tallies = Set.of();
  }

  /** Where a hit ends: in the buffer, and by each kind of line end. */
  private record Place(int end, long line, long returns) {}

  private final List<Signature> signatures;
  private final AnchorSearch search;
  private final LooseReader loose;
  private final Cues cues = new Cues(LINE_REACH);
  private final byte[] buffer = new byte[BUFFER];
  private final Map<Long, Wording> wordings = new HashMap<>();
  private final List<Sighting> sightings = new ArrayList<>();
  private final Map<String, Map<Object, Tally>> tallies = new HashMap<>();
  private final Map<Anchor, Integer> vainReads = new HashMap<>();
  private final List<Sighting> numberedByReturns = new ArrayList<>();

  /** A line that waits for a loose reading, as a known wording may yet be found in it. */
  private @Nullable Place waiting;

  private int looseReadsLeft = LOOSE_READS;
  private boolean ending;
  private long knownLine = -1;
  private long dropped;
  private int filled;
  private int scanned;

  public LogScanner(List<Signature> signatures) {
    this.signatures = signatures;
    Vocabulary vocabulary = new Vocabulary(signatures);
    search = new AnchorSearch(Anchor.of(signatures, vocabulary));
    loose = new LooseReader(signatures, vocabulary);
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      int part = Math.min(length - done, BUFFER - filled);
      System.arraycopy(bytes, offset + done, buffer, filled, part);
      filled += part;
      done += part;
      if (filled == BUFFER) {
        scanTo(filled - AFTER);
        int past = scanned - BEFORE;
        System.arraycopy(buffer, past, buffer, 0, filled - past);
        filled -= past;
        dropped += past;
        looseReadsLeft = Math.min(LOOSE_READS, looseReadsLeft + 1);
        scanned = BEFORE;
      }
    }
  }

  public Log finish() {
    Arrays.fill(buffer, filled, BUFFER, (byte) 0);
    ending = true;
    scanTo(filled);
    Map<String, Long> counts = new HashMap<>();
    tallies.forEach(
        (key, byAnchor) ->
            byAnchor.values().forEach(tally -> counts.merge(key, tally.count, Math::max)));
    int tail = Math.min(filled, BEFORE + AFTER);
    // Beside line feeds, a carriage return only redraws a progress bar.
    boolean byReturns = search.line() == 1;
    boolean unfinishedLine = filled > 0 && buffer[filled - 1] != (byReturns ? '\r' : '\n');
    return new Log(
        byReturns ? numberedByReturns : sightings,
        counts,
        (byReturns ? search.returns() : search.line() - 1) + (unfinishedLine ? 1 : 0),
        new String(buffer, filled - tail, tail, UTF_8));
  }

  private void scanTo(int end) {
    scanned = search.scan(buffer, scanned, end, this::found);
    readWaiting();
  }

  private void found(Anchor anchor, int end) {
    long line = search.line() + search.returns();
    if (waiting != null && waiting.line() + waiting.returns() != line) {
      readWaiting();
    }
    if (!anchor.templates.isEmpty() && isWorthReading(anchor) && count(anchor, placeOf(end))) {
      knownLine = line;
      waiting = null;
    }
    int halves = anchor.halves(buffer[end]);
    if (halves != 0 && line != knownLine && cues.complete(halves, line, dropped + end)) {
      readWaiting();
      waiting = placeOf(end);
    }
  }

  private boolean isWorthReading(Anchor anchor) {
    return ending || vainReads.getOrDefault(anchor, 0) < VAIN_READS + dropped / BUFFER;
  }

  private Place placeOf(int end) {
    return new Place(end, search.line(), search.returns());
  }

  private void readWaiting() {
    if (waiting != null && (ending || looseReadsLeft > 0)) {
      count(null, waiting);
    }
    waiting = null;
  }

  /**
   * Counts what an anchor's wordings match here, or with no anchor what the line says loosely.
   *
   * @return whether there is anything
   */
  private boolean count(@Nullable Anchor anchor, Place place) {
    if (wordings.size() == MAX_WORDINGS) {
      wordings.clear();
    }
    long key = wordingAt(place.end()) * 131 + (anchor == null ? 0 : anchor.text.length());
    Wording wording = wordings.computeIfAbsent(key, unused -> new Wording());
    if (wording.reads < CLOSE_READS) {
      wording.reads++;
      wording.tallies = anchor == null ? readLoosely(place) : read(anchor, place);
    }
    for (Tally tally : wording.tallies) {
      tally.count++;
    }
    return !wording.tallies.isEmpty();
  }

  /** A hash of the anchor's line and its place there, less the digits of times, ranks and steps. */
  private long wordingAt(int end) {
    long hash = 0;
    for (int at = end - 1; at >= Math.max(0, end - WORDING_REACH) && buffer[at] != '\n'; at--) {
      hash = buffer[at] > '9' ? hash * 131 + buffer[at] : hash;
    }
    hash *= 131;
    for (int at = end; at < Math.min(filled, end + WORDING_REACH) && buffer[at] != '\n'; at++) {
      // An error code or a version follows its anchor closely.
      hash = buffer[at] > '9' || at < end + 8 ? hash * 131 + buffer[at] : hash;
    }
    return hash;
  }

  private Passage passageAt(int end) {
    int from = Math.max(0, end - BEFORE);
    int to = Math.min(filled, end + AFTER);
    // A byte below '0' is a whole character in every encoding that comes here.
    while (from > 0 && from < end && (buffer[from] & 0xff) >= '0') {
      from++;
    }
    while (to < filled && to > end && (buffer[to - 1] & 0xff) >= '0') {
      to--;
    }
    from = from == end ? Math.max(0, end - BEFORE) : from;
    return decoded(from, end, to);
  }

  private Passage decoded(int from, int end, int to) {
    Charset charset = LogReader.charsetOf(Arrays.copyOfRange(buffer, from, to));
    String lead = new String(buffer, from, end - from, charset);
    return new Passage(lead + new String(buffer, end, to - end, charset), lead.length());
  }

  private Set<Tally> read(Anchor anchor, Place place) {
    Passage passage = passageAt(place.end());
    Set<Tally> matched = new HashSet<>();
    for (Template template : anchor.templates) {
      Sighting match = template.match(passage, place.line());
      if (match != null && match.signature().suits(passage)) {
        matched.addAll(recorded(refined(match, passage), anchor, place));
      }
    }
    if (matched.isEmpty()) {
      vainReads.merge(anchor, 1, Integer::sum);
    }
    return matched;
  }

  private Set<Tally> readLoosely(Place place) {
    looseReadsLeft--;
    int end = place.end();
    int from = end;
    int to = end;
    while (from > Math.max(0, end - LINE_REACH) && !isLineEnd(buffer[from - 1])) {
      from--;
    }
    while (to < Math.min(filled, end + LINE_REACH) && !isLineEnd(buffer[to])) {
      to++;
    }
    Sighting match = loose.read(decoded(from, end, to), place.line());
    return match == null ? Set.of() : recorded(refined(match, passageAt(end)), loose, place);
  }

  private static boolean isLineEnd(byte value) {
    return value == '\n' || value == '\r';
  }

  /** The tally of a match for what found it; none where the match is not kept. */
  private Set<Tally> recorded(Sighting sighting, Object finder, Place place) {
    if (sighting.signature().role() == Signature.Role.CARRIER) {
      return Set.of();
    }
    if (!tallies.containsKey(sighting.key()) && hasRoomFor(sighting.signature())) {
      tallies.put(sighting.key(), new HashMap<>());
      sightings.add(sighting);
      numberedByReturns.add(sighting.at(place.returns() + 1));
    }
    Map<Object, Tally> byFinder = tallies.get(sighting.key());
    return byFinder == null
        ? Set.of()
        : Set.of(byFinder.computeIfAbsent(finder, key -> new Tally()));
  }

  private boolean hasRoomFor(Signature signature) {
    return sightings.stream()
            .filter(seen -> seen.signature().name().equals(signature.name()))
            .count()
        < MAX_PER_SIGNATURE;
  }

  /**
   * A row may refine an earlier row's refinement, so one pass in the file's order follows a chain.
   */
  private Sighting refined(Sighting match, Passage around) {
    Sighting sighting = match;
    for (Signature other : signatures) {
      if (other.takesOver(sighting, around)) {
        sighting = sighting.as(other);
      }
    }
    return sighting;
  }
}
