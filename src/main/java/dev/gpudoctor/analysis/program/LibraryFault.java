package dev.gpudoctor.analysis.program;

import dev.gpudoctor.analysis.loader.Binding;
import dev.gpudoctor.analysis.loader.Copy;
import dev.gpudoctor.finding.Severity;
import dev.gpudoctor.matrix.LoadStep.Need;
import dev.gpudoctor.version.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A library that a framework needs and will not get in a usable state.
 *
 * @param culprit the file at fault; null where there is none
 * @param hidden a copy that would do, which the search reaches later
 * @param elsewhere copies that would do, where the loader does not look, the likeliest first
 * @param found the culprit's version, or for {@link Kind#CUDNN_CUDA} its CUDA
 * @param wanted the version that would do
 */
public record LibraryFault(
    Kind kind,
    Program program,
    Binding binding,
    Need need,
    Severity severity,
    @Nullable Copy culprit,
    @Nullable Copy hidden,
    List<Copy> elsewhere,
    @Nullable Version found,
    @Nullable Version wanted) {

  /** What is wrong. */
  public enum Kind {
    MISSING,
    DAMAGED,
    OTHER_MAJOR,
    STUB,
    LACKS_SYMBOLS,
    /** The system's C library is older than a file needs. */
    OLD_GLIBC,
    EXECUTABLE_STACK,
    BELOW_MINIMUM,
    CUDNN_VERSION,
    CUDNN_CUDA,
    CUDNN_MIXED
  }

  /** Whether the machine's search settings put the culprit before a good copy. */
  public boolean isShadowing() {
    return hidden != null
        && culprit != null
        && kind != Kind.STUB
        && culprit.source().via().isAmbient();
  }
}
