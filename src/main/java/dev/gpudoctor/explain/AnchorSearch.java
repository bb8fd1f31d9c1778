package dev.gpudoctor.explain;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An Aho-Corasick automaton over letters and digits. Any other byte leaves its state as it is, so
 * an anchor is found across line breaks. It costs one table look-up a byte, however many there are.
 */
final class AnchorSearch {
  private static final int ESCAPE = 0x1b;
  private static final int LINE_END = 37;
  private static final int COLOUR = 38;
  private static final int WIDTH = 39;
  private static final int LONGEST_COLOUR = 28;
  private static final byte[] SYMBOLS = new byte[256];

  static {
    for (int c = 0; c < SYMBOLS.length; c++) {
      SYMBOLS[c] = (byte) (c == '\n' || c == '\r' ? LINE_END : c == ESCAPE ? COLOUR : symbolOf(c));
    }
  }

  /** Hears of each anchor, by the index just past it. */
  interface Listener {
    void found(List<Template> templates, int end);
  }

  /** By state and symbol, the next state's row; its complement where there is more to do. */
  private final int[] next;

  private final Map<Integer, List<Template>> endings = new HashMap<>();
  private int state;
  private long line = 1;
  private long returns;

  AnchorSearch(List<Template> templates) {
    Map<String, List<Template>> anchors = new LinkedHashMap<>();
    for (Template template : templates) {
      for (String anchor : template.anchors()) {
        anchors.computeIfAbsent(anchor, key -> new ArrayList<>()).add(template);
      }
    }
    next = new int[(anchors.keySet().stream().mapToInt(String::length).sum() + 1) * WIDTH];
    int free = WIDTH;
    for (Map.Entry<String, List<Template>> entry : anchors.entrySet()) {
      int at = 0;
      for (char c : entry.getKey().toCharArray()) {
        if (next[at + symbolOf(c)] == 0) {
          next[at + symbolOf(c)] = free;
          free += WIDTH;
        }
        at = next[at + symbolOf(c)];
      }
      endings.put(at, entry.getValue());
    }
    link();
  }

  /** From 1 up for an ASCII letter of either case or a digit, else 0. */
  static int symbolOf(int c) {
    return c < 128 ? Character.digit(c, 36) + 1 : 0;
  }

  /** Fills each state's gaps from its longest proper suffix, breadth first. */
  private void link() {
    Deque<int[]> queue = new ArrayDeque<>(List.of(new int[2]));
    while (!queue.isEmpty()) {
      int[] pair = queue.remove();
      int at = pair[0];
      for (int symbol = 1; symbol < LINE_END; symbol++) {
        int child = next[at + symbol];
        int fallback = at == 0 ? 0 : next[pair[1] + symbol];
        if (child == 0) {
          next[at + symbol] = fallback;
          continue;
        }
        if (fallback < 0) {
          endings.computeIfAbsent(child, key -> new ArrayList<>()).addAll(endingAt(~fallback));
        }
        queue.add(new int[] {child, fallback < 0 ? ~fallback : fallback});
        next[at + symbol] = endings.containsKey(child) ? ~child : child;
      }
      next[at] = at;
      next[at + LINE_END] = ~at;
      next[at + COLOUR] = ~at;
    }
  }

  private List<Template> endingAt(int at) {
    return requireNonNull(endings.get(at));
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
    int at = from;
    while (at < to) {
      at = advance(bytes, at, to);
      if (state < 0) {
        state = ~state;
        if (bytes[at - 1] == '\n') {
          line++;
        } else if (bytes[at - 1] == '\r') {
          returns++;
        } else if (bytes[at - 1] == ESCAPE) {
          at = pastColour(bytes, at);
        } else {
          listener.found(endingAt(state), at);
        }
      }
    }
    return at;
  }

  /** The hot loop, kept free of calls so that its variables stay in registers. */
  private int advance(byte[] bytes, int from, int to) {
    int[] table = next;
    byte[] symbols = SYMBOLS;
    int current = state;
    int at = from;
    while (at < to && current >= 0) {
      current = table[current + symbols[bytes[at++] & 0xff]];
    }
    state = current;
    return at;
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
