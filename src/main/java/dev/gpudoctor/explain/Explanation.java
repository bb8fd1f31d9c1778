package dev.gpudoctor.explain;

import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import java.util.List;

/**
 * What a log means.
 *
 * @param candidates what the first finding may be, the likeliest first; one where it is settled
 * @param recognised whether the log itself shows a fault
 * @param otherErrors how many errors of the machine the findings leave out
 */
public record Explanation(
    List<Finding> findings,
    List<FindingId> candidates,
    boolean recognised,
    long lines,
    long otherErrors) {}
