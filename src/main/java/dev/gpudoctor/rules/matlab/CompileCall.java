package dev.gpudoctor.rules.matlab;

import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.snapshot.TargetPath;
import org.jspecify.annotations.Nullable;

/** The MATLAB statements that compile MatConvNet for the GPU. */
final class CompileCall {
  private CompileCall() {}

  /**
   * The flags are logicals: vl_compilenn fails on the text 'true'. The method is nvcc, the only one
   * that takes another toolkit than MATLAB's own.
   *
   * @param compiler a cl.exe that vl_compilenn would not find by itself
   */
  static String of(
      Machine machine,
      TargetPath sources,
      TargetPath toolkit,
      @Nullable TargetPath cudnn,
      @Nullable TargetPath compiler) {
    StringBuilder call = new StringBuilder();
    if (compiler != null) {
      call.append(
          "setenv('PATH', [" + path(machine, compiler.parent()) + " ';' getenv('PATH')]); ");
    }
    call.append("cd(" + path(machine, sources) + "); addpath matlab; ");
    call.append("vl_compilenn('enableGpu', true, 'cudaRoot', " + path(machine, toolkit));
    call.append(", 'cudaMethod', 'nvcc'");
    if (cudnn != null) {
      call.append(", 'enableCudnn', true, 'cudnnRoot', " + path(machine, cudnn));
    }
    return call.append(')').toString();
  }

  /** MATLAB expands no variable in a string, so a redacted home folder has to be asked for. */
  private static String path(Machine machine, TargetPath path) {
    TargetPath home = machine.home();
    if (home == null || !path.isWithin(home) || home.equals(home.parent())) {
      return quoted(path.toString());
    }
    String below = path.toString().substring(home.toString().length());
    return "[getenv('" + (path.isWindows() ? "USERPROFILE" : "HOME") + "') " + quoted(below) + "]";
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
