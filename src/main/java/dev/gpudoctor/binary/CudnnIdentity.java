package dev.gpudoctor.binary;

import dev.gpudoctor.version.Version;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Finds the version that each cuDNN file carries in order to refuse parts of another release. The
 * front library of cuDNN 8 only forwards calls and carries none.
 */
final class CudnnIdentity {
  private CudnnIdentity() {}

  /** The part is "ops_infer", "graph" and so on; it is empty for the front library. */
  static @Nullable Version version(Image image, String part) throws IOException {
    return switch (part) {
      case "" -> front(image);
      case "ops" -> exported(image, "ops_infer");
      case "adv" -> exported(image, "adv_infer");
      case "cnn" -> demandedOfOthers(image, "cudnnCnnVersionCheck", 9);
      case "cnn_train" -> demandedOfOthers(image, "cudnnCnnTrainVersionCheck", 8);
      case "adv_train" -> demandedOfOthers(image, "cudnnAdvTrainVersionCheck", 8);
      case "heuristic" -> demandedOfLoader(image, "dummyHeuristicSymbol");
      case "engines_precompiled" -> demandedOfLoader(image, "dummyBackendEnginesPreCompiledSymbol");
      case "engines_runtime_compiled" ->
          demandedOfLoader(image, "dummyBackendEnginesRuntimeCompiledSymbol");
      default -> exported(image, part);
    };
  }

  /** Only the file that implements cudnnGetCudartVersion tells: ops_infer in 8, graph in 9. */
  static @Nullable Version cuda(Image image) throws IOException {
    return VersionNumbers.cuda(image.resultOf("cudnnGetCudartVersion"));
  }

  private static @Nullable Version front(Image image) throws IOException {
    Version returned = VersionNumbers.cudnn(image.resultOf("cudnnGetVersion"));
    return returned != null ? returned : inPartFileName(image);
  }

  private static @Nullable Version exported(Image image, String part) throws IOException {
    return VersionNumbers.packedCudnn(image.variable("cudnn_" + part + "_version").orElse(0));
  }

  /** A part that exports no version compares those of the others with its own. */
  private static @Nullable Version demandedOfOthers(Image image, String check, int major)
      throws IOException {
    X86Code code = X86Code.of(image, check, 256);
    List<Long> values = new ArrayList<>();
    for (long value : code.operands(0x81, 0x38)) { // cmp dword [rax], imm32
      if (value >> 16 == major) {
        values.add(value);
      }
    }
    return VersionNumbers.packedCudnn(X86Code.sole(values).orElse(0));
  }

  /** An engine registers a function, placed before its one export, that tests its argument. */
  private static @Nullable Version demandedOfLoader(Image image, String marker) throws IOException {
    X86Code code = X86Code.of(image, marker, 6144);
    List<Long> values = new ArrayList<>();
    for (int at : code.after(4, 0xea, 0x03, 0, 0)) { // 1002, the status for a version mismatch
      values.addAll(code.around(at, 24).operands(0x81, 0xff)); // cmp edi, imm32
    }
    return VersionNumbers.cudnn(X86Code.sole(values).orElse(0));
  }

  /** The front of cuDNN 9 first tries "NAME.9.minor.patch": these are snprintf's arguments. */
  private static @Nullable Version inPartFileName(Image image) throws IOException {
    X86Code code = X86Code.of(image, "cudnnGetVersion", 1024);
    for (int at : code.after(4, 0x48, 0x8d, 0x15)) { // lea rdx, [rip+disp32]
      if (image.bytes.matches(image.addresses.find(code.target(at)), "%s.%d.%d.%d\0")) {
        X86Code call = code.around(at, 56);
        OptionalLong major = X86Code.sole(call.operands(0x41, 0xb8)); // mov r8d, imm32
        OptionalLong minor = X86Code.sole(call.operands(0x41, 0xb9)); // mov r9d, imm32
        OptionalLong patch = X86Code.sole(call.byteOperands(0x6a)); // push imm8
        return VersionNumbers.cudnn(major.orElse(-1), minor.orElse(-1), patch.orElse(-1));
      }
    }
    return null;
  }
}
