package dev.gpudoctor.verify.child;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The process that runs layers 1 to 5 on one GPU. Its arguments are the GPU's ordinal, then the
 * steps, each as {@code --name} and its operands. The first step is the driver's. It stops at the
 * first failure, after which the context cannot be trusted.
 */
public final class NativeChild {
  private static final int SIGBUS = 7;
  private static final int RLIMIT_CORE = 4;

  private final int ordinal;
  private @Nullable Context gpu;

  private NativeChild(int ordinal) {
    this.ordinal = ordinal;
  }

  public static void main(String[] args) {
    // Loads JNA's own native part, whose failure must not pass for the driver's.
    new Memory(1).close();
    if (Platform.isLinux()) {
      // The JVM would hide the signal that a file cut short raises behind a plain exit code.
      NativeLibrary libc = NativeLibrary.getProcess();
      libc.getFunction("setrlimit").invokeInt(new Object[] {RLIMIT_CORE, new long[2]});
      libc.getFunction("signal").invokePointer(new Object[] {SIGBUS, null});
    }
    List<List<String>> steps = new ArrayList<>();
    for (String word : List.of(args).subList(1, args.length)) {
      if (word.startsWith("--")) {
        steps.add(new ArrayList<>());
      }
      steps.get(steps.size() - 1).add(word);
    }
    NativeChild child = new NativeChild(Integer.parseInt(args[0]));
    for (List<String> step : steps) {
      if (!child.attempt(step.get(0).substring(2), step.subList(1, step.size()))) {
        break;
      }
    }
    Wire.say("done", Map.of());
    Runtime.getRuntime().halt(0);
  }

  private boolean attempt(String name, List<String> operands) {
    Wire.say("begin", Map.of("step", name));
    try {
      Map<String, Object> figures = run(name, operands);
      requireNonNull(gpu).freeAll();
      Wire.say("passed", figures);
      return true;
    } catch (StepEnded e) {
      Wire.say(e.status(), Map.of("detail", String.valueOf(e.getMessage())));
      return e.status().equals("skipped");
    } catch (UnsatisfiedLinkError e) {
      Wire.say("error", Map.of("detail", String.valueOf(e.getMessage())));
      return false;
    }
  }

  private Map<String, Object> run(String name, List<String> operands) {
    if (gpu == null) {
      gpu = new Context(Context.startDriver(operands), ordinal);
      return KernelWork.allocate(gpu);
    }
    return switch (name) {
      case "kernel" -> KernelWork.launch(gpu);
      case "copies" -> new CopyWork(gpu).bandwidth();
      case "peer" -> new CopyWork(gpu).peer(Integer.parseInt(operands.get(0)));
      case "product" -> new BlasWork(gpu, operands).run();
      case "convolution" -> new DnnWork(gpu, operands).run();
      default -> throw new IllegalArgumentException(name);
    };
  }
}
