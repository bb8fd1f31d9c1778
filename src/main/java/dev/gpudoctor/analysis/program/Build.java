package dev.gpudoctor.analysis.program;

import dev.gpudoctor.analysis.cudnn.CudnnRange;
import dev.gpudoctor.matrix.Basis.Grade;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.snapshot.Distribution;
import dev.gpudoctor.snapshot.GpuCode;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.version.Version;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a framework was built against. Its own files speak first; the matrix fills the gaps.
 *
 * @param gpu whether it is a CUDA build; null where nothing tells
 * @param cudnn as precise as is known: a bare major permits every minor
 * @param row its matrix row; null for conda's and for custom builds, which differ from the wheels
 */
public record Build(
    @Nullable Version version,
    @Nullable Distribution distribution,
    PythonEnvironment.@Nullable CondaPackage conda,
    @Nullable Boolean gpu,
    @Nullable Version cuda,
    @Nullable Version cudnn,
    Grade cudnnGrade,
    @Nullable GpuCode code,
    Grade codeGrade,
    @Nullable Release row) {

  public boolean usesCuda() {
    return Objects.equals(gpu, true);
  }

  public @Nullable CudnnRange cudnnRange() {
    return CudnnRange.of(cudnn, row);
  }

  static Build ofFiles(
      @Nullable Version version,
      @Nullable Boolean gpu,
      @Nullable Version cuda,
      @Nullable GpuCode code) {
    return new Build(
        version, null, null, gpu, cuda, null, Grade.SOURCED, code, Grade.SOURCED, null);
  }
}
