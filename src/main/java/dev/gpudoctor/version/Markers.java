package dev.gpudoctor.version;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a PEP 508 marker for the described machine. A comparison on something unknown holds.
 */
public final class Markers {
  private static final Pattern TOKEN =
      Pattern.compile("'[^']*'|\"[^\"]*\"|[()]|[<>=!~]=?=?|not +in\\b|[\\w.]+");
  private static final int MAX_TOKENS = 2000;

  private final boolean windows;
  private final String architecture;
  private final @Nullable Version python;
  private final Deque<String> tokens = new ArrayDeque<>();

  private Markers(boolean windows, String architecture, @Nullable Version python) {
    this.windows = windows;
    this.architecture = architecture;
    this.python = python;
  }

  public static boolean hold(
      String marker, boolean windows, String architecture, @Nullable Version python) {
    Markers parser = new Markers(windows, architecture, python);
    TOKEN
        .matcher(marker)
        .results()
        .limit(MAX_TOKENS)
        .forEach(token -> parser.tokens.add(token.group()));
    return parser.tokens.isEmpty() || parser.either();
  }

  private boolean either() {
    boolean value = both();
    while (take("or")) {
      value |= both();
    }
    return value;
  }

  private boolean both() {
    boolean value = one();
    while (take("and")) {
      value &= one();
    }
    return value;
  }

  private boolean one() {
    if (take("(")) {
      boolean value = either();
      take(")");
      return value;
    }
    String left = value(tokens.poll());
    String operator = tokens.poll();
    String right = value(tokens.poll());
    if (left == null || operator == null || right == null) {
      return true;
    }
    Version version = Version.parse(left);
    Requirement range = version == null ? null : Requirement.parse("x" + operator + right);
    if (version != null && range != null) {
      return range.versions().allows(version);
    }
    return switch (operator) {
      case "==" -> left.equals(right);
      case "!=" -> !left.equals(right);
      default -> right.contains(left) == operator.equals("in");
    };
  }

  private boolean take(String token) {
    return token.equals(tokens.peek()) && tokens.poll() != null;
  }

  private @Nullable String value(@Nullable String token) {
    if (token == null || token.startsWith("'") || token.startsWith("\"")) {
      return token == null ? null : token.substring(1, token.length() - 1);
    }

    return switch (token) {
      case "sys_platform" -> windows ? "win32" : "linux";
      case "platform_system" -> windows ? "Windows" : "Linux";
      case "os_name" -> windows ? "nt" : "posix";
      case "platform_machine" -> windows ? "AMD64" : architecture;
      case "platform_python_implementation" -> "CPython";
      case "python_version" ->
          python == null || python.length() < 2 ? null : python.first(2).toString();
      case "python_full_version" ->
          python == null || python.length() < 2 ? null : python.toString();
      default -> null;
    };
  }
}
