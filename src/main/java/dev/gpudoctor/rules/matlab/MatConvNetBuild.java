package dev.gpudoctor.rules.matlab;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.HostCompilers;
import dev.gpudoctor.analysis.cudnn.CudnnInventory;
import dev.gpudoctor.analysis.program.Program;
import dev.gpudoctor.finding.Action;
import dev.gpudoctor.finding.Finding;
import dev.gpudoctor.finding.FindingId;
import dev.gpudoctor.finding.Link;
import dev.gpudoctor.finding.Outcome;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.finding.Subject;
import dev.gpudoctor.finding.Unchecked;
import dev.gpudoctor.matrix.LibraryCatalog;
import dev.gpudoctor.matrix.MatlabRelease;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.rules.Wording;
import dev.gpudoctor.snapshot.CudnnHeader;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.HostCompiler;
import dev.gpudoctor.snapshot.MatlabFacts;
import dev.gpudoctor.snapshot.MatlabFacts.Cudnn;
import dev.gpudoctor.snapshot.MatlabFacts.MatConvNet;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.snapshot.Toolkit;
import dev.gpudoctor.text.Text;
import dev.gpudoctor.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where MatConvNet's MEX files must be compiled: with which toolkit, cuDNN and compiler. */
final class MatConvNetBuild {
  private static final int LAST_CUDNN = 7;
  private static final int FIRST_CUDNN = 4;
  private static final int FIRST_MSVC = 1900;
  private static final String FIRST_RELEASE_WITH_NEW_API = "R2018a";

  private final Analysis analysis;
  private final Snapshot snapshot;
  private final MatConvNet sources;
  private final MatlabFacts.@Nullable Matlab matlab;
  private final @Nullable Version matlabCuda;

  MatConvNetBuild(Analysis analysis, MatlabFacts facts, MatConvNet sources) {
    this.analysis = analysis;
    this.snapshot = analysis.snapshot();
    this.sources = sources;
    this.matlab = facts.installations().stream().findFirst().orElse(null);
    MatlabRelease row =
        matlab == null ? null : MatlabRelease.named(analysis.matrix(), matlab.release());
    this.matlabCuda = row == null ? null : row.cuda();
  }

  List<Outcome> check() {
    Program program = analysis.program(sources.key());
    MatlabFacts.Mex mex = sources.mex();
    boolean works = program.build().usesCuda() && program.libraryFaults().isEmpty();
    Toolkit toolkit = toolkit();
    List<Finding.Builder> findings = new ArrayList<>();
    String call = call();
    if (toolkit != null && call != null) {
      Cudnn cudnn = cudnn(toolkit);
      findings.add(recipe(toolkit, call));
      // What is compiled already needs neither a compiler nor headers.
      if (!works) {
        findings.addAll(obstacles(toolkit, cudnn, call));
      }
    } else if (!works) {
      findings.add(noToolkit());
    }
    if (mex != null && !program.build().usesCuda()) {
      findings.add(
          Finding.error(
                  FindingId.CPU_ONLY_BUILD,
                  Subject.ofPackage(MatConvNet.NAME),
                  Text.of("matlab.cpu-only"))
              .evidence("in", mex.path())
              .remedy(new Action.ReplaceFramework(sources.key())));
    }
    List<Outcome> outcomes = new ArrayList<>();
    findings.forEach(finding -> outcomes.add(finding.affects(sources.key()).build()));
    if (mex == null && call != null) {
      outcomes.add(
          new Unchecked(
              Text.of("matlab.mex"),
              Text.of("matlab.mex.unbuilt", call),
              Link.GPU_CODE,
              List.of(sources.key())));
    }
    return outcomes;
  }

  /** The MATLAB statements that compile it; null where no toolkit can. */
  @Nullable String call() {
    Toolkit toolkit = toolkit();
    if (toolkit == null) {
      return null;
    }
    Cudnn cudnn = cudnn(toolkit);
    return CompileCall.of(
        snapshot.machine(),
        sources.root(),
        toolkit.root(),
        cudnn == null ? null : cudnn.root(),
        compilerOffPath(toolkit));
  }

  /** Of those that can serve the GPU: one that has a compiler, MATLAB's own CUDA, the oldest. */
  private @Nullable Toolkit toolkit() {
    return snapshot.toolkits().stream()
        .filter(toolkit -> !toolkit.nvcc().isAbsent() && toolkit.release() != null)
        .min(
            Comparator.comparing((Toolkit toolkit) -> unservedBy(toolkit) != null)
                .thenComparing(toolkit -> !analysis.driver().runs(release(toolkit)))
                .thenComparing(toolkit -> compiler(toolkit) == null)
                .thenComparing(toolkit -> !release(toolkit).equals(matlabCuda))
                .thenComparing(toolkit -> cudnn(toolkit) == null)
                .thenComparing(MatConvNetBuild::release))
        .orElse(null);
  }

  private static Version release(Toolkit toolkit) {
    return requireNonNull(toolkit.release());
  }

  /** A GPU that is newer than the toolkit is served through PTX; an older one is not. */
  private @Nullable Gpu unservedBy(Toolkit toolkit) {
    Rows.Cuda row = analysis.matrix().cuda(release(toolkit));
    List<Gpu> gpus = analysis.devices().inUse();
    boolean none =
        row != null
            && gpus.stream()
                .allMatch(
                    gpu ->
                        gpu.capability() != null && gpu.capability().isBelow(row.targets().get(0)));
    return none && !gpus.isEmpty() ? gpus.get(0) : null;
  }

  private @Nullable HostCompiler compiler(Toolkit toolkit) {
    HostCompilers accepted = new HostCompilers(analysis.matrix(), toolkit);
    return snapshot.compilers().stream()
        // On Linux nvcc calls the first, whatever else is installed.
        .limit(snapshot.os() == Os.WINDOWS ? Long.MAX_VALUE : 1)
        .filter(accepted::accepts)
        .filter(
            each ->
                each.family() != HostCompiler.Family.MSVC || each.version().major() >= FIRST_MSVC)
        .findFirst()
        .orElse(null);
  }

  /** vl_compilenn looks on Path, and then only where Visual Studio 2015 keeps it. */
  private @Nullable TargetPath compilerOffPath(Toolkit toolkit) {
    HostCompiler compiler = snapshot.os() == Os.WINDOWS ? compiler(toolkit) : null;
    TargetPath onPath = snapshot.machine().programs().get("cl");
    return compiler == null
            || Objects.equals(compiler.path(), onPath)
            || (onPath == null && compiler.version().major() == FIRST_MSVC)
        ? null
        : compiler.path();
  }

  /** The copies that could be compiled against with this toolkit, the nearest first. */
  private List<Cudnn> cudnns(Toolkit toolkit) {
    List<Cudnn> found = new ArrayList<>();
    for (CudnnInventory.Install install : analysis.cudnns()) {
      CudnnHeader header = install.header();
      Version cuda = install.cuda();
      Version named = LibraryCatalog.suffix(install.library().path().name());
      if (header != null
          && named != null
          && named.major() == header.version().major()
          && (cuda == null || cuda.major() == release(toolkit).major())) {
        TargetPath include = header.path().parent();
        // Debian keeps the header in a folder for the processor, below include.
        TargetPath root = (include.name().equals("include") ? include : include.parent()).parent();
        if ((root.equals(toolkit.root()) || analysis.toolkitAt(root) == null)
            && !lacksImportLibrary(root)) {
          found.add(
              root.equals(toolkit.root()) ? 0 : found.size(), new Cudnn(root, header.version()));
        }
      }
    }
    found.addAll(0, sources.cudnns());
    return found;
  }

  private boolean lacksImportLibrary(TargetPath root) {
    return snapshot.windows() != null
        && snapshot.windows().toolkits().stream()
            .anyMatch(files -> files.root().equals(root) && !files.cudnnLib());
  }

  private @Nullable Cudnn cudnn(Toolkit toolkit) {
    return cudnns(toolkit).stream()
        .filter(
            each -> each.version().major() >= FIRST_CUDNN && each.version().major() <= LAST_CUDNN)
        .findFirst()
        .orElse(null);
  }

  private Finding.Builder recipe(Toolkit toolkit, String call) {
    boolean newApi =
        matlab != null
            && matlab.release() != null
            && matlab.release().compareTo(FIRST_RELEASE_WITH_NEW_API) >= 0;
    boolean own = matlabCuda == null || matlabCuda.equals(release(toolkit));
    return Finding.of(
            own ? FindingId.MATCONVNET_BUILD : FindingId.TOOLKIT_MISMATCH,
            Severity.NOTE,
            Subject.ofPackage(MatConvNet.NAME),
            own
                ? Text.of("matlab.recipe", release(toolkit))
                : Text.of("matlab.recipe.other", release(toolkit), matlabCuda))
        .evidence("matlab.label.call", call)
        .evidence("matlab.label.first", newApi ? Text.of("matlab.new-api") : null);
  }

  private List<Finding.Builder> obstacles(Toolkit toolkit, @Nullable Cudnn cudnn, String call) {
    List<Finding.Builder> findings = new ArrayList<>();
    Version release = release(toolkit);
    Gpu unserved = unservedBy(toolkit);
    if (unserved != null) {
      findings.add(
          Finding.error(
                  FindingId.GPU_TOO_OLD,
                  Subject.ofPackage(MatConvNet.NAME),
                  Text.of("matlab.toolkit.drops", release))
              .evidence("gpu", Wording.gpu(unserved))
              .remedy(installToolkit()));
    } else if (!analysis.driver().runs(release) && !release.equals(matlabCuda)) {
      Rows.Cuda row = analysis.matrix().cuda(release);
      findings.add(
          Finding.error(
                  FindingId.DRIVER_TOO_OLD,
                  Subject.ofPackage(MatConvNet.NAME),
                  Text.of("matlab.driver", "MatConvNet", release))
              .evidence("driver", analysis.driver().version())
              .remedy(new Action.InstallDriver(row == null ? Integer.MAX_VALUE : row.branch())));
    }
    boolean windows = snapshot.os() == Os.WINDOWS;
    if (compiler(toolkit) == null
        && (windows ? snapshot.windows() != null : !snapshot.compilers().isEmpty())) {
      HostCompilers accepted = new HostCompilers(analysis.matrix(), toolkit);
      Finding.Builder finding =
          Finding.error(
                  FindingId.COMPILER_UNSUPPORTED,
                  Subject.ofPackage(MatConvNet.NAME),
                  Text.of("matlab.compiler", release))
              .evidence("supports", windows ? accepted.visualStudios() : accepted.newestGcc())
              .remedy(
                  Action.Advice.of(
                      Text.of(windows ? "matlab.compiler.fix.windows" : "matlab.compiler.fix")));
      snapshot
          .compilers()
          .forEach(each -> finding.evidence("found", each.family() + " " + each.version()));
      findings.add(finding);
    }
    for (Cudnn refused :
        cudnn == null ? cudnns(toolkit).stream().limit(1).toList() : List.<Cudnn>of()) {
      findings.add(
          Finding.warning(
                  FindingId.CUDNN_VERSION_MISMATCH,
                  Subject.ofPackage(MatConvNet.NAME),
                  Text.of("matlab.cudnn", refused.version(), FIRST_CUDNN, LAST_CUDNN))
              .evidence("in", refused.root())
              .remedy(
                  Action.Advice.of(
                      Text.of(
                          "matlab.cudnn.fix",
                          LAST_CUDNN,
                          release,
                          sources.root().resolve("local"),
                          call))));
    }
    return findings;
  }

  private Finding.Builder noToolkit() {
    return Finding.error(
            FindingId.TOOLKIT_INCOMPLETE,
            Subject.ofPackage(MatConvNet.NAME),
            Text.of("matlab.no-toolkit"))
        .remedy(installToolkit());
  }

  private Action installToolkit() {
    return Action.Advice.of(
        matlabCuda == null
            ? Text.of("matlab.toolkit.fix.any")
            : Text.of("matlab.toolkit.fix", matlabCuda));
  }
}
