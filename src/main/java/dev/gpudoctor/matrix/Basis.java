package dev.gpudoctor.matrix;

import dev.gpudoctor.finding.Severity;
import java.util.List;
import java.util.Map;

/**
 * Where a row comes from, and how sure it is.
 *
 * @param sources keys of the index's sources, or {@code gh:owner/repo#N}
 * @param cells the fields that are less sure than the row, or that have a source of their own
 */
public record Basis(List<String> sources, Grade grade, Map<String, Grade> cells) {
  /** From the surest down. */
  public enum Grade {
    SOURCED,
    /** Deduced from neighbours: may give an error, whose evidence says so. */
    INFERRED,
    /** From users' logs: a warning at most. */
    REPORTED,
    /** From memory: a warning at most. */
    UNVERIFIED;

    public Severity strongest() {
      return compareTo(INFERRED) <= 0 ? Severity.ERROR : Severity.WARNING;
    }

    public Grade weaker(Grade other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  public Grade of(String field) {
    Grade own = cells.getOrDefault(field, grade);
    return own == Grade.SOURCED ? own : grade.weaker(own);
  }
}
