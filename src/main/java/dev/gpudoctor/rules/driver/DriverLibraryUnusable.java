package dev.gpudoctor.rules.driver;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.DriverState;
import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.analysis.loader.Source;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Command;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.rules.Rule;
import dev.gpudoctor.rules.SearchEdits;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.rules.library.LibraryWording;
import dev.gpudoctor.snapshot.Landmark;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The driver's library is a link-time stub, is damaged, or is out of the loader's reach. */
final class DriverLibraryUnusable implements Rule {
  private static final int STUB_RESULT = 34;

  @Override
  public List<Finding> check(Analysis analysis) {
    List<Finding> findings = new ArrayList<>();
    for (DriverUse use : DriverUse.all(analysis)) {
      Finding.Builder finding = inspect(analysis, use);
      if (finding != null) {
        findings.add(finding.affects(Wording.keys(use.programs())).build());
      }
    }
    return findings;
  }

  private static Finding.@Nullable Builder inspect(Analysis analysis, DriverUse use) {
    Binding binding = use.binding();
    Copy winner = binding.winner();
    if (winner == null) {
      return binding.unknown() == null
              && analysis.driver().isRunning()
              && analysis.driver().result() == null
          ? unreachable(analysis, use)
          : null;
    }
    boolean stub =
        winner.binary().stub()
            || (use.isSystemWide() && Objects.equals(analysis.driver().result(), STUB_RESULT));
    if (winner.isSound() && !stub) {
      return null;
    }
    Finding.Builder finding =
        stub
            ? Finding.error(
                    FindingId.STUB_LIBRARY_LOADED,
                    Subject.driverLibrary(binding.name()),
                    Text.of("driver.stub", use.consequence()))
                .evidence("shows-as", Text.of("driver.stub.symptom"))
            : Finding.error(
                FindingId.LIBRARY_DAMAGED,
                Subject.driverLibrary(binding.name()),
                Text.of(
                    "library.damaged",
                    use.consequence(),
                    binding.name(),
                    LibraryWording.defect(winner)));
    finding.evidence("loads", Wording.copy(winner, null)).remedy(SearchEdits.drop(winner));
    for (Copy real : binding.others().stream().filter(DriverState::isReal).limit(1).toList()) {
      finding
          .evidence("hides", Wording.copy(real, DriverState.versionOf(real)))
          .remedy(SearchEdits.prefer(analysis, real));
    }
    FindingId cause = DriverNotRunning.id(analysis);
    if (cause != null) {
      finding.causedBy(cause);
    }
    if (!stub) {
      return finding.remedy(new Action.InstallDriver(0));
    }
    Command aside =
        new Command.Run(
            List.of(
                "mv",
                winner.path().toString(),
                winner.path().parent().resolve("stub-" + binding.name()).toString()),
            winner.source().via().isAmbient());
    return finding.remedy(
        new Action.Advice(
            Text.of("driver.stub.fix"),
            winner.source().via() == Source.Via.CACHE
                ? List.of(aside, Command.asRoot("ldconfig"))
                : List.of(aside)));
  }

  private static Finding.Builder unreachable(Analysis analysis, DriverUse use) {
    String name = use.binding().name();
    Version running = analysis.driver().running();
    Snapshot snapshot = analysis.snapshot();
    if (snapshot.isContainer()
        && snapshot.linuxOrUnknown().lacks(Landmark.CONTROL_NODE)
        && snapshot.os() == Os.LINUX) {
      // The host's /proc shows through, also where the GPU was not given.
      return Withheld.byContainer(snapshot).evidence("missing", name);
    }
    for (Copy copy : analysis.folders().everywhere(name::equalsIgnoreCase)) {
      Version version = DriverState.versionOf(copy);
      if (DriverState.isReal(copy) && (version == null || version.equals(running))) {
        return Finding.error(
                FindingId.LIBRARY_NOT_ON_PATH,
                Subject.driverLibrary(name),
                Text.of("library.off-path", use.consequence(), name))
            .evidence("installed", copy.path())
            .remedy(SearchEdits.prefer(analysis, copy));
      }
    }
    if (snapshot.isContainer()) {
      return Withheld.byContainer(snapshot).evidence("missing", name);
    }
    return Finding.error(
            FindingId.LIBRARY_MISSING,
            Subject.driverLibrary(name),
            Text.of("driver.library-missing", use.consequence(), name))
        .evidence("driver", running)
        .remedy(new Action.InstallDriver(running == null ? 0 : running.major()));
  }
}
