package dev.gpudoctor.explain;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Takes a log's bytes as they come, in constant memory. Only text near an anchor is decoded. */
final class LogScanner extends OutputStream {
  private static final int BEFORE = 900;
  private static final int AFTER = 1100;
  private static final int BUFFER = 128 << 10;
  private static final int WORDING_REACH = 160;
  private static final int MAX_WORDINGS = 20_000;
  private static final int MAX_PER_SIGNATURE = 24;

  /** After so many lines that differ only in their digits, the rest are counted and not read. */
  private static final int CLOSE_READS = 16;

  /** How often one anchor led to one sighting. A line may hold several of its anchors. */
  private static final class Tally {
    long count;
  }

  private static final class Wording {
    int reads;
    Set<Tally> tallies = Set.of();
  }

  private final List<Signature> signatures;
  private final AnchorSearch search;
  private final byte[] buffer = new byte[BUFFER];
  private final Map<Long, Wording> wordings = new HashMap<>();
  private final List<Sighting> sightings = new ArrayList<>();
  private final Map<String, IdentityHashMap<List<Template>, Tally>> tallies = new HashMap<>();
  private final List<Sighting> numberedByReturns = new ArrayList<>();
  private int filled;
  private int scanned;

  LogScanner(List<Signature> signatures) {
    this.signatures = signatures;
    List<Template> templates = new ArrayList<>();
    for (Signature signature : signatures) {
      signature.messages().forEach(message -> templates.add(new Template(signature, message)));
    }
    search = new AnchorSearch(templates);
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
        scanned = search.scan(buffer, scanned, filled - AFTER, this::found);
        int dropped = scanned - BEFORE;
        System.arraycopy(buffer, dropped, buffer, 0, filled - dropped);
        filled -= dropped;
        scanned = BEFORE;
      }
    }
  }

  Log finish() {
    Arrays.fill(buffer, filled, BUFFER, (byte) 0);
    scanned = search.scan(buffer, scanned, filled, this::found);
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

  private void found(List<Template> templates, int end) {
    if (wordings.size() == MAX_WORDINGS) {
      wordings.clear();
    }
    Wording wording = wordings.computeIfAbsent(wordingAt(end), key -> new Wording());
    if (wording.reads < CLOSE_READS) {
      wording.reads++;
      wording.tallies = read(templates, passageAt(end));
    }
    for (Tally tally : wording.tallies) {
      tally.count++;
    }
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
    Charset charset = LogReader.charsetOf(Arrays.copyOfRange(buffer, from, to));
    String lead = new String(buffer, from, end - from, charset);
    return new Passage(lead + new String(buffer, end, to - end, charset), lead.length());
  }

  private Set<Tally> read(List<Template> templates, Passage passage) {
    Set<Tally> matched = new HashSet<>();
    for (Template template : templates) {
      Sighting match = template.match(passage, search.line());
      Sighting sighting = match == null ? null : refined(match);
      if (sighting == null || sighting.signature().role() == Signature.Role.CARRIER) {
        continue;
      }
      if (!tallies.containsKey(sighting.key()) && hasRoomFor(sighting.signature())) {
        tallies.put(sighting.key(), new IdentityHashMap<>());
        sightings.add(sighting);
        numberedByReturns.add(sighting.at(search.returns() + 1));
      }
      IdentityHashMap<List<Template>, Tally> byAnchor = tallies.get(sighting.key());
      if (byAnchor != null) {
        matched.add(byAnchor.computeIfAbsent(templates, key -> new Tally()));
      }
    }
    return matched;
  }

  private boolean hasRoomFor(Signature signature) {
    return sightings.stream()
            .filter(seen -> seen.signature().name().equals(signature.name()))
            .count()
        < MAX_PER_SIGNATURE;
  }

  private Sighting refined(Sighting sighting) {
    for (Signature other : signatures) {
      if (other.refines().contains(sighting.signature().name())
          && other.when() != null
          && other.when().matcher(sighting.subject().toLowerCase(Locale.ROOT)).matches()) {
        return sighting.as(other);
      }
    }
    return sighting;
  }
}
