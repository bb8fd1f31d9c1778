package dev.gpudoctor.explain.scan;

import java.util.Arrays;
import java.util.List;

/**
 * An Aho-Corasick automaton over letters and digits. Any other byte leaves its state as it is, so
 * an anchor is found across line breaks. It costs one table look-up a byte, however many there are.
 */
public final class AnchorSearch {
  private static final int ESCAPE = 0x1b;
  private static final int LINE_END = 37;
  private static final int COLOUR = 38;
  private static final int WIDTH = 39;
  private static final int LONGEST_COLOUR = 28;

  /** Bytes after which a lane that starts blind has almost always found the true state. */
  private static final int RUN_UP = 256;

  private static final byte[] SYMBOLS = new byte[256];

  static {
    for (int c = 0; c < SYMBOLS.length; c++) {
      SYMBOLS[c] = (byte) (c == '\n' || c == '\r' ? LINE_END : c == ESCAPE ? COLOUR : symbolOf(c));
    }
  }

  /** Hears of each anchor, by the index just past it. */
  interface Listener {
    void found(Anchor anchor, int end);
  }

  /** A place in the bytes, and the automaton's state there. */
  private static final class Lane {
    int at;
    int state;
  }

  /** By state and symbol, the next state's row; its complement where there is more to do. */
  private final int[] next;

  /** By state, the anchors that end there. */
  private final Anchor[][] endings;

  private final Lane main = new Lane();

  /** What the lane ahead has met, as pairs of place and state. */
  private int[] met = new int[0];

  private long line = 1;
  private long returns;

  AnchorSearch(List<Anchor> anchors) {
    int states = 1;
    for (Anchor anchor : anchors) {
      states += anchor.text.length();
    }
    next = new int[states * WIDTH];
    endings = new Anchor[states][];
    Arrays.fill(endings, new Anchor[0]);
    int free = WIDTH;
    for (Anchor anchor : anchors) {
      int at = 0;
      for (char c : anchor.text.toCharArray()) {
        if (next[at + SYMBOLS[c]] == 0) {
          next[at + SYMBOLS[c]] = free;
          free += WIDTH;
        }
        at = next[at + SYMBOLS[c]];
      }
      endings[at / WIDTH] = new Anchor[] {anchor};
    }
    link();
  }

  /** What the automaton sees of a text: its ASCII letters, in lower case, and digits. */
  public static String anchorOf(String text) {
    char[] kept = text.toCharArray();
    int length = 0;
    for (char c : kept) {
      if (c < SYMBOLS.length && SYMBOLS[c] > 0 && SYMBOLS[c] < LINE_END) {
        kept[length++] = Character.toLowerCase(c);
      }
    }
    return new String(kept, 0, length);
  }

  /** From 1 up for an ASCII letter of either case or a digit, else 0. */
  private static int symbolOf(int c) {
    return c < 128 ? Character.digit(c, 36) + 1 : 0;
  }

  /** Fills each state's gaps from its longest proper suffix, breadth first. */
  private void link() {
    int[] queue = new int[endings.length];
    int[] suffixes = new int[endings.length];
    for (int head = 0, tail = 1; head < tail; head++) {
      int at = queue[head];
      for (int symbol = 1; symbol < LINE_END; symbol++) {
        int child = next[at + symbol];
        int fallback = at == 0 ? 0 : next[suffixes[head] + symbol];
        if (child == 0) {
          next[at + symbol] = fallback;
          continue;
        }
        if (fallback < 0) {
          inherit(child / WIDTH, endings[~fallback / WIDTH]);
        }
        queue[tail] = child;
        suffixes[tail++] = fallback < 0 ? ~fallback : fallback;
        next[at + symbol] = endings[child / WIDTH].length > 0 ? ~child : child;
      }
      next[at] = at;
      next[at + LINE_END] = ~at;
      next[at + COLOUR] = ~at;
    }
  }

  private void inherit(int heir, Anchor[] shorter) {
    int own = endings[heir].length;
    endings[heir] = Arrays.copyOf(endings[heir], own + shorter.length);
    System.arraycopy(shorter, 0, endings[heir], own, shorter.length);
  }

  long line() {
    return line;
  }

  /** How many carriage returns have passed. */
  long returns() {
    return returns;
  }

  /** Goes on from the last call, and returns where it stopped: a colour code may end past it. */
  int scan(byte[] bytes, int from, int to, Listener listener) {
    main.at = from;
    if (to - from > 4 * RUN_UP) {
      scanHalves(bytes, to, listener);
    }
    run(bytes, to, listener);
    return main.at;
  }

  /**
   * Each look-up waits for the one before, so two lanes side by side are almost twice as fast. What
   * the second meets counts only if the first arrives at its start in the very same state.
   */
  private void scanHalves(byte[] bytes, int to, Listener listener) {
    int middle = (main.at + to) / 2;
    Lane ahead = new Lane();
    ahead.at = middle - RUN_UP;
    while (ahead.at < middle) {
      advance(bytes, ahead, middle);
      resume(bytes, ahead);
    }
    int start = ahead.at;
    int startState = ahead.state;
    met = met.length < 2 * (to - start) ? new int[2 * (to - start)] : met;
    int count = 0;
    while (main.at < start && ahead.at < to) {
      advanceBoth(bytes, ahead, Math.min(start, main.at + to - ahead.at));
      if (resume(bytes, main)) {
        report(bytes, main.at, main.state, listener);
      }
      if (resume(bytes, ahead)) {
        met[count++] = ahead.at;
        met[count++] = ahead.state;
      }
    }
    run(bytes, start, listener);
    if (main.at == start && main.state == startState) {
      for (int i = 0; i < count; i += 2) {
        report(bytes, met[i], met[i + 1], listener);
      }
      main.at = ahead.at;
      main.state = ahead.state;
    }
  }

  private void run(byte[] bytes, int to, Listener listener) {
    while (main.at < to) {
      advance(bytes, main, to);
      if (resume(bytes, main)) {
        report(bytes, main.at, main.state, listener);
      }
    }
  }

  /** Readies a lane to go on, and says whether it stopped at a line end or an anchor. */
  private static boolean resume(byte[] bytes, Lane lane) {
    if (lane.state >= 0) {
      return false;
    }
    lane.state = ~lane.state;
    if (bytes[lane.at - 1] != ESCAPE) {
      return true;
    }
    lane.at = pastColour(bytes, lane.at);
    return false;
  }

  private void report(byte[] bytes, int end, int state, Listener listener) {
    if (bytes[end - 1] == '\n') {
      line++;
    } else if (bytes[end - 1] == '\r') {
      returns++;
    } else {
      for (Anchor anchor : endings[state / WIDTH]) {
        listener.found(anchor, end);
      }
    }
  }

  private void advance(byte[] bytes, Lane lane, int to) {
    while (lane.at < to && lane.state >= 0) {
      lane.state = next[lane.state + SYMBOLS[bytes[lane.at++] & 0xff]];
    }
  }

  /** The hot loop, kept free of calls so that its variables stay in registers. */
  private void advanceBoth(byte[] bytes, Lane ahead, int to) {
    int[] table = next;
    byte[] symbols = SYMBOLS;
    int at = main.at;
    int gap = ahead.at - at;
    int first = main.state;
    int second = ahead.state;
    while (at < to && (first | second) >= 0) {
      first = table[first + symbols[bytes[at] & 0xff]];
      second = table[second + symbols[bytes[at + gap] & 0xff]];
      at++;
    }
    main.at = at;
    main.state = first;
    ahead.at = at + gap;
    ahead.state = second;
  }

  private static int pastColour(byte[] bytes, int start) {
    int limit = Math.min(bytes.length, start + LONGEST_COLOUR);
    int at = start + 1;
    while (at < limit && bytes[at] >= '0' && bytes[at] <= '?') {
      at++;
    }
    return at < limit && bytes[start] == '[' && bytes[at] >= 'A' ? at + 1 : start;
  }
}
