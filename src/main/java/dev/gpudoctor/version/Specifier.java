package dev.gpudoctor.version;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A PEP 440 specifier set, such as {@code >=9.8,<10}. The empty one allows everything. */
public final class Specifier {
  private static final Pattern CLAUSE = Pattern.compile("(===|==|!=|~=|<=|>=|<|>)\\s*(\\S+)");

  private record Clause(String operator, Version version, boolean wildcard) {
    boolean allows(Version candidate) {
      return switch (operator) {
        case "==", "===" -> matches(candidate);
        case "!=" -> !matches(candidate);
        case "~=" ->
            candidate.isAtLeast(version) && candidate.isIn(version.first(version.length() - 1));
        case ">=" -> candidate.isAtLeast(version);
        case "<=" -> version.isAtLeast(candidate);
        case ">" -> version.isBelow(candidate);
        // "<2" keeps out 2.0rc1 as well.
        default ->
            (version.isPreRelease() ? candidate : candidate.first(candidate.length()))
                .isBelow(version);
      };
    }

    private boolean matches(Version candidate) {
      return wildcard ? candidate.isIn(version) : candidate.equals(version);
    }
  }

  private final String text;
  private final List<Clause> clauses;

  private Specifier(String text, List<Clause> clauses) {
    this.text = text;
    this.clauses = clauses;
  }

  @JsonCreator
  public static Specifier of(String text) {
    List<Clause> clauses = new ArrayList<>();
    for (String part : text.split(",")) {
      if (part.isBlank()) {
        continue;
      }
      Matcher m = CLAUSE.matcher(part.strip());
      if (!m.matches()) {
        throw new IllegalArgumentException("not a version specifier: " + text);
      }
      boolean wildcard = m.group(2).endsWith(".*");
      clauses.add(new Clause(m.group(1), Version.of(m.group(2).replace(".*", "")), wildcard));
    }
    return new Specifier(text.replace(" ", ""), clauses);
  }

  public boolean allows(Version version) {
    for (Clause clause : clauses) {
      if (!clause.allows(version)) {
        return false;
      }
    }
    return true;
  }

  /** Whether it allows this version or, for a series such as 2.14, any release of it. */
  public boolean allowsSomeOf(Version series) {
    Version lowest = lowest();
    return allows(series)
        || (series.length() < 3 && lowest != null && lowest.isIn(series) && allows(lowest));
  }

  /** The version that {@code ==} names, with or without a wildcard. */
  public @Nullable Version pinned() {
    for (Clause clause : clauses) {
      if (clause.operator().startsWith("==")) {
        return clause.version();
      }
    }
    return null;
  }

  /** The least version that it names as allowed. */
  public @Nullable Version lowest() {
    for (Clause clause : clauses) {
      if (clause.operator().equals(">=") || clause.operator().equals("~=")) {
        return clause.version();
      }
    }
    return pinned();
  }

  @JsonValue
  @Override
  public String toString() {
    return text;
  }
}
