package dev.gpudoctor.explain.scan;

import dev.gpudoctor.explain.signature.Signature;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Map;

/**
 * What a log was found to hold.
 *
 * @param sightings in the log's order, each once
 * @param counts how often each was seen, by its key
 * @param ending the log's last lines
 */
public record Log(List<Sighting> sightings, Map<String, Long> counts, long lines, String ending) {
  long count(Sighting sighting) {
    return counts.getOrDefault(sighting.key(), 1L);
  }

  /** Whether the loader's complaint occurs only inside lines that call the library optional. */
  public boolean isExcused(Sighting complaint) {
    return complaint.signature().role() == Signature.Role.SIGN
        && !complaint.signature().refines().isEmpty()
        && complaint.library() != null
        && sightings.stream()
            .anyMatch(
                other ->
                    other.signature().role().compareTo(Signature.Role.HINT) >= 0
                        && !other.isShape()
                        && other.subject().equals(complaint.subject())
                        && count(other) >= count(complaint));
  }

  /** Whether a vague line may only follow from a fault in the program that the log shows. */
  public boolean followsBug(Sighting vague) {
    return (vague.isShape() || vague.signature().role() == Signature.Role.SYMPTOM)
        && sightings.stream().anyMatch(other -> other.signature().role() == Signature.Role.BUG);
  }

  /** Whether a general wording has nothing to add to what the closer ones found. */
  public boolean isSuperseded(Sighting general) {
    return general.isShape()
        && sightings.stream()
            .filter(other -> !other.isShape() && !general.narrows(other))
            .anyMatch(
                other ->
                    other.line() == general.line()
                        || other.subject().equals(general.subject())
                        || other.signature().role() == Signature.Role.SUCCESS
                        || (other.isFailure() && !isExcused(other)));
  }

  /** A quoted line, with its place and its repeats. */
  public Text cite(Sighting sighting) {
    long count = count(sighting);
    return Text.of(
        count > 1 ? "explain.line.repeated" : "explain.line",
        sighting.line(),
        sighting.quote(),
        count);
  }
}
