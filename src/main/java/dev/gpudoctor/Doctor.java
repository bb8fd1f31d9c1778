package dev.gpudoctor;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.finding.Diagnosis;
import dev.gpudoctor.fix.Planner;
import dev.gpudoctor.host.Host;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.probe.Prober;
import dev.gpudoctor.rules.Judge;
import dev.gpudoctor.rules.setting.Origins;
import dev.gpudoctor.snapshot.Snapshot;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The one place that runs probe, analysis, rules and fix in order. */
public final class Doctor {
  /** A snapshot with all that follows from it. */
  public record Result(Analysis analysis, Diagnosis diagnosis) {}

  private Doctor() {}

  public static Snapshot examine(Host host, Prober.Request request, Supplier<Matrix> matrix) {
    return examine(host, request, matrix, provisional -> {});
  }

  /** The rehearsal is given a result without the driver's answer, if that is still awaited. */
  public static Snapshot examine(
      Host host, Prober.Request request, Supplier<Matrix> matrix, Consumer<Result> rehearsal) {
    Prober prober = new Prober(host, request);
    Snapshot files = prober.readFiles(matrix.get());
    if (prober.isDriverPending() && files.environments().size() <= 1) {
      // A rehearsal warms the code up in time that would be spent waiting.
      rehearsal.accept(diagnose(files, matrix.get()));
    }
    return prober.complete(files);
  }

  public static Result diagnose(Snapshot snapshot, Matrix matrix) {
    Analysis analysis = new Analysis(snapshot, matrix);
    if (snapshot.hasManyEnvironments()) {
      return new Result(analysis, EachEnvironment.diagnose(analysis));
    }
    Diagnosis judged = Judge.judge(analysis);
    Diagnosis traced =
        judged.withFindings(
            judged.findings().stream().map(finding -> Origins.traced(analysis, finding)).toList());
    return new Result(analysis, Planner.withFixes(analysis, traced));
  }
}
