package dev.gpudoctor.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One cause, or a symptom that names its causes by id.
 *
 * @param remedies alternatives, the least invasive first; the planner turns one into the fix
 * @param waived whether the user has accepted it: it is shown, and fails nothing
 */
public record Finding(
    String id,
    Severity severity,
    String subject,
    Text title,
    List<Evidence> evidence,
    List<String> causedBy,
    List<String> affects,
    List<Remedy> remedies,
    @Nullable Fix fix,
    boolean waived)
    implements Outcome {

  public Finding(
      String id,
      Severity severity,
      String subject,
      Text title,
      List<Evidence> evidence,
      List<String> causedBy,
      List<String> affects,
      List<Remedy> remedies,
      @Nullable Fix fix) {
    this(id, severity, subject, title, evidence, causedBy, affects, remedies, fix, false);
  }

  /** A labelled row. The label is a message key; one with no dot is in the label bundle. */
  public record Evidence(String label, Text text) {}

  public static Builder of(String id, Severity severity, Object subject, Text title) {
    return new Builder(id, severity, subject.toString(), title);
  }

  public static Builder error(String id, Object subject, Text title) {
    return of(id, Severity.ERROR, subject, title);
  }

  public static Builder warning(String id, Object subject, Text title) {
    return of(id, Severity.WARNING, subject, title);
  }

  public Finding withFix(@Nullable Fix chosen) {
    return new Finding(
        id, severity, subject, title, evidence, causedBy, affects, remedies, chosen, waived);
  }

  public Finding withSeverity(Severity changed) {
    return new Finding(
        id, changed, subject, title, evidence, causedBy, affects, remedies, fix, waived);
  }

  public Finding asWaived() {
    return new Finding(
        id, severity, subject, title, evidence, causedBy, affects, remedies, fix, true);
  }

  public Builder toBuilder() {
    Builder builder = new Builder(id, severity, subject, title);
    builder.evidence.addAll(evidence);
    builder.causedBy.addAll(causedBy);
    builder.remedies.addAll(remedies);
    return builder.affects(affects);
  }

  /** Collects the optional parts. */
  public static final class Builder {
    private final String id;
    private final Severity severity;
    private final String subject;
    private final Text title;
    private final List<Evidence> evidence = new ArrayList<>();
    private final Set<String> causedBy = new LinkedHashSet<>();
    private final Set<String> affects = new LinkedHashSet<>();
    private final List<Remedy> remedies = new ArrayList<>();

    private Builder(String id, Severity severity, String subject, Text title) {
      this.id = id;
      this.severity = severity;
      this.subject = subject;
      this.title = title;
    }

    /** Adds a row of text or a literal value; null adds none. */
    public Builder evidence(String label, @Nullable Object value) {
      if (value != null) {
        evidence.add(new Evidence(label, value instanceof Text text ? text : Text.literal(value)));
      }
      return this;
    }

    public Builder causedBy(String cause) {
      causedBy.add(cause);
      return this;
    }

    public Builder affects(Collection<String> installations) {
      affects.addAll(installations);
      return this;
    }

    public Builder affects(String installation) {
      return affects(List.of(installation));
    }

    /** Adds one alternative, made of these actions. */
    public Builder remedy(Action... actions) {
      return remedy(List.of(actions));
    }

    public Builder remedy(List<? extends Action> actions) {
      if (!actions.isEmpty()) {
        remedies.add(new Remedy(List.copyOf(actions)));
      }
      return this;
    }

    public Finding build() {
      return new Finding(
          id,
          severity,
          subject,
          title,
          List.copyOf(evidence),
          List.copyOf(causedBy),
          List.copyOf(affects),
          List.copyOf(remedies),
          null);
    }
  }
}
