package dev.gpudoctor.probe.described;

import dev.gpudoctor.model.Os;
import dev.gpudoctor.model.Requirement;
import dev.gpudoctor.model.Version;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a PEP 508 marker for the described machine. A comparison on something unknown holds.
 */
final class Markers {
  private static final Pattern TOKEN =
      Pattern.compile("'[^']*'|\"[^\"]*\"|[()]|[<>=!~]=?=?|not +in\\b|[\\w.]+");
  private static final int MAX_TOKENS = 2000;

  private final Description description;
  private final Deque<String> tokens = new ArrayDeque<>();

  private Markers(Description description) {
    this.description = description;
  }

  static boolean hold(Description description, String marker) {
    Markers parser = new Markers(description);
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
    boolean windows = description.os == Os.WINDOWS;
    Version python = description.python;
    return switch (token) {
      case "sys_platform" -> windows ? "win32" : "linux";
      case "platform_system" -> windows ? "Windows" : "Linux";
      case "os_name" -> windows ? "nt" : "posix";
      case "platform_machine" -> windows ? "AMD64" : "x86_64";
      case "platform_python_implementation" -> "CPython";
      case "python_version" ->
          python == null || python.length() < 2 ? null : python.first(2).toString();
      case "python_full_version" ->
          python == null || python.length() < 2 ? null : python.toString();
      default -> null;
    };
  }
}
