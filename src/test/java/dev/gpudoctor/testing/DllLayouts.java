package dev.gpudoctor.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.Doctor;
import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.loader.ProcessImage;
import dev.gpudoctor.analysis.loader.Source;
import dev.gpudoctor.analysis.loader.WindowsSearch;
import dev.gpudoctor.analysis.loader.WindowsSearch.Mode;
import dev.gpudoctor.host.Deadline;
import dev.gpudoctor.matrix.LoadStep;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.probe.Prober;
import dev.gpudoctor.snapshot.PythonEnvironment;
import dev.gpudoctor.snapshot.Snapshot;
import dev.gpudoctor.snapshot.TargetPath;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Random placements of DLLs, to be loaded by Windows Python and by the model. The top DLL imports a
 * and b, and a imports c. Each layout has its own number in every name, so one process loads all.
 */
public final class DllLayouts {
  private static final String APP = "C:\\app";
  private static final String TOP = "\\onnxruntime\\capi\\onnxruntime_providers_cuda.dll";
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final List<Mode> MODES = List.of(Mode.CLASSIC, Mode.ALTERED, Mode.SAFE);

  /** The safe order goes through Python's own extension loader, the others through ctypes. */
  private static final String SCRIPT =
      """
      import ctypes, os, sys, _imp
      from importlib.machinery import ModuleSpec
      k = ctypes.WinDLL('kernel32')
      k.GetModuleHandleW.restype = k.LoadLibraryExW.restype = ctypes.c_void_p
      def place(name):
          handle, text = k.GetModuleHandleW(name), ctypes.create_unicode_buffer(999)
          return handle and k.GetModuleFileNameW(ctypes.c_void_p(handle), text, 999) and text.value
      os.add_dll_directory(r'C:\\app\\bin')
      for i in range(int(sys.argv[1])):
          root = r'C:\\layouts\\%04d' % i
          top = root + sys.argv[2]
          os.chdir(root + r'\\cwd')
          os.environ['PATH'] = root + r'\\first;;C:\\absent;' + root + '\\\\second\\\\'
          if i % 3 < 2:
              k.LoadLibraryExW(top, None, 8 * (i % 3))
          else:
              try:
                  _imp.create_dynamic(ModuleSpec('top', None, origin=top))
              except ImportError:
                  pass
          found = [place('%s%04d.dll' % (name, i)) for name in 'abc']
          print(i, ' '.join(found).lower() if place(top) else 'fails')
      """;

  private final Wine wine;
  private final WindowsMachine machine;
  private final int count;

  public DllLayouts(Wine wine, int count) throws IOException {
    this.wine = wine;
    this.machine = new WindowsMachine(wine.drive());
    this.count = count;
    for (String name :
        List.of("python.exe", "python3.dll", "python310.dll", "vcruntime140.dll", "zlib.dll")) {
      machine.file(APP + "\\" + name, Files.readAllBytes(wine.tools.resolve(name)));
    }
    machine.file(
        APP + "\\ffi-8.dll", Files.readAllBytes(wine.tools.resolve("Library/bin/ffi-8.dll")));
    machine.file(APP + "\\bin\\readme", "").file("C:\\work\\load.py", SCRIPT);
    Map<String, Path> built = new HashMap<>();
    built.put("c", build("c", "0"));
    built.put("b", build("b", "0"));
    built.put("a", build("a", "c()", built.get("c").toString()));
    Path top = build("top", "a() + b()", built.get("a").toString(), built.get("b").toString());
    Path narrow =
        Gcc.cross("i686-w64-mingw32", top.getParent())
            .library("narrow.dll", "int f(void) { return 0; }");
    Random random = new Random(3);
    for (int i = 0; i < count; i++) {
      String root = root(i);
      machine.file(root + TOP, numbered(top, i)).file(root + "\\onnxruntime\\__init__.py", "");
      machine.file(root + "\\cwd\\readme", "");
      for (String name : NAMES) {
        for (String folder :
            List.of(
                APP,
                APP + "\\bin",
                WindowsMachine.SYSTEM,
                "C:\\Windows",
                root + "\\onnxruntime\\capi",
                root + "\\cwd",
                root + "\\first",
                root + "\\second")) {
          String file = "%s%04d.dll".formatted(name, i);
          String path =
              folder + "\\" + (random.nextBoolean() ? file : file.toUpperCase(Locale.ROOT));
          int dice = random.nextInt(100);
          if (name.equals("a") && folder.equals(WindowsMachine.SYSTEM)) {
            // The model takes Windows' own files to have what they import.
            continue;
          }
          if (dice < 33) {
            machine.file(path, numbered(built.get(name), i));
          } else if (dice < 40) {
            machine.file(path, Files.readAllBytes(narrow));
          } else if (dice < 42) {
            machine.file(path, "<html>" + "not found ".repeat(20));
          }
        }
      }
    }
  }

  private Path build(String name, String result, String... imports) throws IOException {
    String source =
        "int a(void), b(void), c(void); int %s(void) { return %s; }".formatted(name, result);
    return wine.mingw().library("layout/" + name + "NNNN.dll", source, imports);
  }

  private static byte[] numbered(Path dll, int number) throws IOException {
    return Files.readString(dll, StandardCharsets.ISO_8859_1)
        .replace("NNNN.dll", "%04d.dll".formatted(number))
        .getBytes(StandardCharsets.ISO_8859_1);
  }

  private static String root(int number) {
    return "C:\\layouts\\%04d".formatted(number);
  }

  public List<String> loadedByPython() {
    Run run =
        wine.run(
            Map.of("PYTHONHOME", Wine.outside(wine.tools), "PYTHONDONTWRITEBYTECODE", "1"),
            APP + "\\python.exe",
            "-S",
            "C:\\work\\load.py",
            String.valueOf(count),
            TOP);
    assertThat(run.code()).as(run.err()).isZero();
    return run.out().lines().toList();
  }

  public List<String> loadedByModel() {
    return IntStream.range(0, count).mapToObj(i -> i + " " + model(i)).toList();
  }

  private String model(int number) {
    String root = root(number);
    machine
        .env("PATH", root + "\\first;;C:\\absent;" + root + "\\second\\")
        .env("PYTHONPATH", root);
    machine.host.workingDirectory = root + "\\cwd";
    machine.host.deadline = new Deadline(Duration.ofMinutes(1));
    Snapshot snapshot =
        Doctor.examine(machine.host, new Prober.Request(APP, null, false), Matrix::embedded);
    Analysis analysis = new Analysis(snapshot, Matrix.embedded());
    PythonEnvironment python = snapshot.environments().get(0);
    TargetPath top = TargetPath.of(root + TOP);
    ProcessImage process = analysis.start(python);
    List<Boolean> loaded = new ArrayList<>();
    process.under(
        new WindowsSearch(
            snapshot,
            analysis.folders(),
            python,
            MODES.get(number % 3),
            top.parent(),
            List.of(TargetPath.of(APP + "\\bin"))),
        () -> loaded.add(process.load(top, Source.of(Source.Via.PATH), LoadStep.Need.IMPORT)));
    return !loaded.get(0)
        ? "fails"
        : NAMES.stream()
            .map(name -> process.binding("%s%04d.dll".formatted(name, number)).winner().path())
            .map(path -> path.toString().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(" "));
  }
}
