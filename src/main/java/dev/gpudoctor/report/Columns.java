package dev.gpudoctor.report;

import dev.gpudoctor.privacy.Redactor;
import java.util.ArrayList;
import java.util.List;

/** Lines up rows of cells. The last cell of a row is never padded, wrapped or cut. */
public final class Columns {
  private final List<List<String>> rows = new ArrayList<>();

  public void add(String... cells) {
    rows.add(List.of(cells));
  }

  public void appendTo(StringBuilder out, String indent) {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size() - 1; i++) {
        widths[i] = Math.max(widths[i], width(row.get(i)));
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int i = 0; i < row.size(); i++) {
        line.append(row.get(i))
            .append(i < row.size() - 1 ? " ".repeat(widths[i] - width(row.get(i)) + 2) : "");
      }
      out.append(line.toString().stripTrailing()).append('\n');
    }
  }

  /** Terminal cells: none for a colour code, two for a CJK character. */
  private static int width(String cell) {
    int width = 0;
    for (int i = 0; i < cell.length(); i++) {
      char c = cell.charAt(i);
      if (c == '\u001b') {
        i = Math.max(i, cell.indexOf('m', i));
      } else {
        width +=
            isWide(c)
                ? 2
                : Character.getType(c) == Character.NON_SPACING_MARK || c == Redactor.VERBATIM
                    ? 0
                    : 1;
      }
    }
    return width;
  }

  private static boolean isWide(char c) {
    return (c >= 0x2e80 && c <= 0xd7a3)
        || (c >= 0xf900 && c <= 0xfaff)
        || (c >= 0xfe30 && c <= 0xfe6f)
        || (c >= 0xff01 && c <= 0xff60)
        || (c >= 0xffe0 && c <= 0xffe6);
  }
}
