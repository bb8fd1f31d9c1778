package dev.gpudoctor.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Machine;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.SearchPaths;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import java.io.File;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** The machine that we run on. */
public final class LiveHost extends FileHost {
  private final Map<String, String> variables = UserVariables.get();
  private final Deadline deadline;
  private final @Nullable Map<List<Object>, FutureTask<Fact<String>>> answers;

  public LiveHost(Deadline deadline) {
    this(deadline, false);
  }

  /**
   * With {@code askOnce}, a child's output also serves later calls for the same child, so that it
   * can be started early.
   */
  public LiveHost(Deadline deadline, boolean askOnce) {
    super(null);
    this.deadline = deadline;
    this.answers = askOnce ? new ConcurrentHashMap<>() : null;
  }

  @Override
  public boolean isWindows() {
    return File.separatorChar == '\\';
  }

  @Override
  public String architecture() {
    String name = System.getProperty("os.arch");
    return name.equals("amd64") ? "x86_64" : name;
  }

  @Override
  public Map<String, String> variables() {
    return variables;
  }

  @Override
  public TargetPath workingDirectory() {
    return TargetPath.of(NativeNames.workingDirectory());
  }

  @Override
  public boolean isAdministrator() {
    return !isWindows() && "root".equals(System.getProperty("user.name"));
  }

  @Override
  public Deadline deadline() {
    return deadline;
  }

  @Override
  public Fact<Machine.Hardware> hardware() {
    return Fact.of(OshiHardware.read());
  }

  @Override
  public @Nullable String objectionTo(TargetPath code) {
    return CodeTrust.objection(this, code);
  }

  @Override
  public Fact<List<String>> registryKeys(String key) {
    return isWindows() ? WindowsRegistry.keys(key) : Fact.absent();
  }

  @Override
  public Fact<Map<String, String>> registryValues(String key) {
    return isWindows() ? WindowsRegistry.values(key) : Fact.absent();
  }

  @Override
  public Fact<String> run(TargetPath program, List<String> arguments) {
    return once(List.of(program, arguments), () -> start(program, arguments));
  }

  private Fact<String> start(TargetPath program, List<String> arguments) {
    return run(program, arguments, nativeCharset());
  }

  @Override
  public Fact<String> runUtf8(TargetPath program, List<String> arguments) {
    return run(program, arguments, UTF_8);
  }

  private static Charset nativeCharset() {
    return Charset.forName(System.getProperty("native.encoding"));
  }

  private Fact<String> run(TargetPath program, List<String> arguments, Charset charset) {
    String objection = objectionTo(program);
    if (objection != null) {
      return Fact.unavailable(Reason.NOT_RUN.stored(program) + ": " + objection);
    }
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.addAll(arguments);
    return Children.output(command, loadableOnlyFromTrusted(variables), deadline, charset, false);
  }

  @Override
  public Fact<String> runOwn(String mainClass, Map<String, String> wanted) {
    return once(List.of(mainClass, wanted), () -> startOwn(mainClass, wanted));
  }

  private Fact<String> once(List<Object> question, Callable<Fact<String>> child) {
    FutureTask<Fact<String>> task = new FutureTask<>(child);
    if (answers != null) {
      task = Objects.requireNonNullElse(answers.putIfAbsent(question, task), task);
    }
    // This does nothing where another thread has started it.
    task.run();
    return deadline.awaitFact(task);
  }

  private Fact<String> startOwn(String mainClass, Map<String, String> wanted) {
    return Children.output(
        OwnJvm.command(mainClass),
        OwnJvm.variables(loadableOnlyFromTrusted(wanted)),
        deadline,
        UTF_8,
        true);
  }

  /**
   * A child runs whatever the loader gives it, so its search paths obey the same rule as programs.
   */
  private Map<String, String> loadableOnlyFromTrusted(Map<String, String> wanted) {
    Map<String, String> safe = new HashMap<>(wanted);
    for (String name : List.of("LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT")) {
      List<String> kept = new ArrayList<>();
      for (String entry : SearchPaths.entries(Os.LINUX, name, wanted.get(name))) {
        if (objectionTo(workingDirectory().resolve(entry)) == null) {
          kept.add(entry.isEmpty() ? "." : entry);
        }
      }
      safe.remove(name);
      if (!kept.isEmpty()) {
        safe.put(name, String.join(":", kept));
      }
    }
    return safe;
  }
}
