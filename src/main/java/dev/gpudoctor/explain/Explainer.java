package dev.gpudoctor.explain;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.explain.scan.Log;
import dev.gpudoctor.explain.scan.Sighting;
import dev.gpudoctor.explain.signature.Signature;
import dev.gpudoctor.finding.Diagnosis;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Fix;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the lines of a log into findings, on a machine where there is one. */
public final class Explainer {
  /** A run that ends in these words may have died of a fault that it could not name. */
  private static final Pattern GPU_WORDS =
      Pattern.compile(
          "(?i)cuda|cudnn|gpu|nvidia|tensorflow|jax|cupy|onnxruntime|import torch"
              + "|bus error|sigbus|segmentation fault|core dumped");

  private static final int MAX_FOLDED = 8;

  private record Answer(Finding finding, List<FindingId> candidates, List<Sighting> lines) {}

  private final Log log;
  private final Matrix matrix;
  private final @Nullable MachineConfirmation machine;

  private Explainer(Log log, Matrix matrix, @Nullable MachineConfirmation machine) {
    this.log = log;
    this.matrix = matrix;
    this.machine = machine;
  }

  public static Explanation alone(Log log, Matrix matrix) {
    return new Explainer(log, matrix, null).explain();
  }

  public static Explanation on(Log log, Analysis analysis, Diagnosis diagnosis) {
    return new Explainer(log, analysis.matrix(), new MachineConfirmation(analysis, diagnosis, log))
        .explain();
  }

  private Explanation explain() {
    boolean succeeded = !withRole(Signature.Role.SUCCESS).isEmpty();
    List<Sighting> faults = new ArrayList<>(log.sightings());
    faults.removeIf(sighting -> !sighting.signature().role().isFault() || log.isExcused(sighting));
    faults.removeIf(sighting -> log.isSuperseded(sighting) || log.followsBug(sighting));
    List<Sighting> outlived = succeeded ? withRole(Signature.Role.HINT) : List.of();
    faults.removeAll(outlived);

    List<Answer> answers = answers(Suspect.in(faults));
    List<Finding> findings = new ArrayList<>();
    answers.forEach(answer -> findings.add(withLines(answer)));
    List<Finding> others = new ArrayList<>(machine == null ? List.of() : machine.stoppers());
    answers.forEach(answer -> others.remove(answer.finding()));
    List<FindingId> candidates = answers.isEmpty() ? List.of() : answers.get(0).candidates();
    boolean unexplained = findings.stream().noneMatch(each -> each.severity() == Severity.ERROR);
    if (unexplained && !succeeded && !others.isEmpty() && mayHaveDiedSilently()) {
      candidates = List.of(others.get(0).id());
      findings.addAll(0, others.stream().map(Explainer::fromMachineAlone).toList());
      others.clear();
    }
    Set<String> said = new HashSet<>();
    for (Sighting sighting : withRole(Signature.Role.HARMLESS)) {
      if (said.add(sighting.signature().name())) {
        findings.add(harmless(sighting, sighting.signature().text("", sighting.subject())));
      }
    }
    outlived.forEach(sighting -> findings.add(harmless(sighting, Text.of("explain.outlived"))));
    return new Explanation(findings, candidates, !answers.isEmpty(), log.lines(), others.size());
  }

  private List<Sighting> withRole(Signature.Role role) {
    return log.sightings().stream().filter(each -> each.signature().role() == role).toList();
  }

  /** A library that is cut short kills its process before it prints a word. */
  private boolean mayHaveDiedSilently() {
    return log.ending().isBlank() || GPU_WORDS.matcher(log.ending()).find();
  }

  private static Finding fromMachineAlone(Finding finding) {
    return finding.toBuilder()
        .evidence("explain.label.log", Text.of("explain.not-in-log"))
        .build()
        .withFix(finding.fix());
  }

  private Finding harmless(Sighting sighting, Text why) {
    return Finding.of(
            FindingId.HARMLESS, Severity.NOTE, Subject.other(sighting.signature().name()), why)
        .evidence("explain.label.log", log.cite(sighting))
        .build();
  }

  /** What the machine confirms comes before what only the log says. */
  private List<Answer> answers(List<Suspect> suspects) {
    Map<Finding, Answer> confirmed = new LinkedHashMap<>();
    List<Answer> open = new ArrayList<>();
    for (Suspect suspect : suspects) {
      Finding diagnosed = machine == null ? null : machine.diagnosed(suspect);
      Finding searched = machine == null || diagnosed != null ? null : machine.searched(suspect);
      if (diagnosed != null) {
        confirmed
            .computeIfAbsent(
                diagnosed, key -> new Answer(key, List.of(key.id()), new ArrayList<>()))
            .lines()
            .addAll(suspect.lines());
      } else if (searched != null) {
        Finding.Builder finding = searched.toBuilder();
        MessageFacts.addEvidence(suspect.lead(), matrix, finding);
        Fix fix = searched.fix() != null ? searched.fix() : advice(suspect, searched.id());
        open.add(new Answer(finding.build().withFix(fix), List.of(searched.id()), suspect.lines()));
      } else {
        List<FindingId> causes = machine == null ? suspect.causes() : machine.likeliest(suspect);
        open.add(new Answer(unsettled(suspect, causes), causes, suspect.lines()));
      }
    }
    List<Answer> answers = new ArrayList<>(confirmed.values());
    answers.addAll(open);
    answers.sort(
        Comparator.comparing(answer -> answer.finding().severity(), Comparator.reverseOrder()));
    return answers;
  }

  private Finding unsettled(Suspect suspect, List<FindingId> causes) {
    Sighting lead = suspect.lead();
    Finding.Builder finding =
        Finding.of(
            causes.get(0),
            suspect.severity(),
            lead.library() != null
                ? Subject.library(lead.library())
                : Subject.other(lead.signature().name()),
            lead.signature().text("", lead.subject()));
    MessageFacts.addEvidence(lead, matrix, finding);
    finding.evidence(
        "basis",
        lead.isShape() ? Text.of("explain.loose") : Wording.grade(lead.signature().conclusion()));
    if (causes.size() > 1) {
      for (FindingId id : causes) {
        finding.evidence(
            id.equals(causes.get(0)) ? "explain.label.likeliest" : "explain.label.or",
            Text.of("explain.candidate", id, id.meaning()));
      }
    }
    if (machine != null) {
      Copy loaded = lead.library() == null ? null : machine.loaded(lead.library());
      finding.evidence(
          "explain.label.machine",
          loaded == null
              ? Text.of("explain.unconfirmed")
              : Text.of("explain.loads-here", loaded.path()));
    }
    return finding.build().withFix(advice(suspect, causes.get(0)));
  }

  private Fix advice(Suspect suspect, FindingId id) {
    Sighting lead = suspect.lead();
    Text origin = lead.library() == null ? null : MessageFacts.origin(lead.library(), matrix);
    Text text;
    if (origin != null && id.equals(FindingId.LIBRARY_MISSING)) {
      text = Text.of("explain.install", origin);
    } else if (lead.signature().advice() && id.equals(suspect.causes().get(0))) {
      text = lead.signature().text(".fix", lead.subject());
    } else {
      text = id.fix();
    }
    return new Fix(
        Fix.Confidence.UNCHECKED, List.of(new Fix.Step(Fix.Reach.PACKAGE, text, List.of())), null);
  }

  /** The finding, with the log's lines before its own evidence. */
  private Finding withLines(Answer answer) {
    Finding plain = answer.finding();
    Finding.Builder finding =
        Finding.of(plain.id(), plain.severity(), plain.subject(), plain.title());
    Set<Long> shown = new HashSet<>();
    Set<String> corrected = new HashSet<>();
    for (Sighting sighting : answer.lines()) {
      boolean first = shown.isEmpty();
      if (shown.add(sighting.line()) && shown.size() <= MAX_FOLDED) {
        boolean caused = !first && sighting.signature().role() == Signature.Role.SYMPTOM;
        finding.evidence(caused ? "causes" : "explain.label.log", log.cite(sighting));
      }
      if (sighting.signature().misleads() && corrected.add(sighting.signature().name())) {
        finding.evidence(
            "explain.label.misleads", sighting.signature().text(".misleads", sighting.subject()));
      }
    }
    if (shown.size() > MAX_FOLDED) {
      finding.evidence("causes", Text.of("explain.more-lines", shown.size() - MAX_FOLDED));
    }
    plain.evidence().forEach(row -> finding.evidence(row.label(), row.text()));
    return finding.affects(plain.affects()).build().withFix(plain.fix());
  }
}
