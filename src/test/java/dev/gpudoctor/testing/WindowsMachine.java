package dev.gpudoctor.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.snapshot.Fact;
import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.snapshot.Os;
import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.version.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Describes a Windows machine as a user would, and lays it out as the installers do. */
public final class WindowsMachine {
  public static final String HOME = "C:\\Users\\张伟";
  public static final String SYSTEM = "C:\\Windows\\System32";
  public static final String CONTROL = "HKLM\\SYSTEM\\CurrentControlSet\\Control";
  public static final String ADAPTER =
      CONTROL + "\\Class\\{4d36e968-e325-11ce-bfc1-08002be10318}\\0007";

  private static final Matrix MATRIX = Matrix.embedded();

  public final FakeWindowsHost host;
  private final List<Map<String, String>> studios = new ArrayList<>();
  private String site;

  /** The drive may be a Wine prefix's, whose own system files are left alone. */
  public WindowsMachine(Path drive) {
    host = new FakeWindowsHost(drive);
    env("USERPROFILE", HOME).env("PATH", SYSTEM);
    env("APPDATA", HOME + "\\AppData\\Roaming").env("LOCALAPPDATA", HOME + "\\AppData\\Local");
    file("C:\\work\\notes.txt", "").file(HOME + "\\notes.txt", "");
    for (String name : List.of("kernel32.dll", "msvcp140.dll", "msvcp140_1.dll")) {
      if (!Files.exists(path(SYSTEM + "\\" + name))) {
        dll(SYSTEM + "\\" + name, Pe.dll(name).returns("_Mtx_lock", 0));
      }
    }
  }

  public static String toolkitRoot(String release) {
    return "C:\\Program Files\\NVIDIA GPU Computing Toolkit\\CUDA\\v" + release;
  }

  public Path path(String path) {
    return host.place(TargetPath.of(path));
  }

  /** A null value unsets. */
  public WindowsMachine env(String name, String value) {
    host.variables.compute(name, (unused, old) -> value);
    return this;
  }

  public WindowsMachine onPath(String entry) {
    return env("PATH", entry + ";" + host.variables.get("PATH"));
  }

  /** Respells an entry of Path; the empty text takes it out. */
  public WindowsMachine respell(String entry, String spelling) {
    return env("PATH", host.variables.get("PATH").replace(entry, spelling));
  }

  public WindowsMachine registry(String key, String name, String value) {
    host.registry
        .computeIfAbsent(key, unused -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER))
        .put(name, value);
    return this;
  }

  public WindowsMachine file(String path, String text) {
    return file(path, text.getBytes(UTF_8));
  }

  public WindowsMachine dll(String path, Pe pe) {
    return file(path, pe.bytes());
  }

  public WindowsMachine file(String path, byte[] content) {
    try {
      Files.createDirectories(path(path).getParent());
      Files.write(path(path), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Deletes the files of a folder that match a glob. */
  public WindowsMachine remove(String folder, String glob) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(path(folder), glob)) {
      for (Path file : files) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  public WindowsMachine program(String path, String output) {
    host.programs.put(path, unused -> Fact.of(output));
    return file(path, "");
  }

  /** A card with its driver, nvidia-smi in System32, and an answer to cuInit. */
  public WindowsMachine gpu(String name, String driver) {
    Rows.GpuModel model = MATRIX.gpus().byDriverName(name).get(0);
    String digits = driver.replace(".", "");
    registry(ADAPTER, "DriverDesc", "NVIDIA " + name)
        .registry(ADAPTER, "MatchingDeviceId", "pci\\ven_10de&dev_" + model.pciIds().get(0))
        .registry(ADAPTER, "DriverVersion", "31.0.1" + digits.charAt(0) + "." + digits.substring(1))
        .dll(SYSTEM + "\\nvcuda.dll", Pe.dll("nvcuda.dll").needs("nvcuda-internals.dll"))
        .program(
            SYSTEM + "\\nvidia-smi.exe",
            "name, driver_version\r\n" + name + ", " + driver + "\r\n");
    return answers("result=0\r\n0.name=" + name + "\r\n0.capability=" + model.capability());
  }

  /** What the driver says when it is asked. */
  public WindowsMachine answers(String lines) {
    host.driverChild = unused -> Fact.of("loaded=yes\r\n" + lines + "\r\ndone=yes\r\n");
    return this;
  }

  /** Installs a toolkit, which takes over CUDA_PATH and the head of Path. */
  public WindowsMachine toolkit(String release) {
    String root = toolkitRoot(release);
    Version cuda = Version.of(release);
    String dlls = root + (cuda.major() < 13 ? "\\bin" : "\\bin\\x64");
    for (String key :
        List.of(
            "cudart", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "nvrtc")) {
      String name = MATRIX.libraries().fileName(key, cuda, null, Os.WINDOWS);
      if (name != null) {
        dll(dlls + "\\" + name, Pe.dll(name));
      }
    }
    program(root + "\\bin\\nvcc.exe", "release " + release + ", V" + release + ".61\r\n");
    file(root + "\\version.txt", "CUDA Version " + release + ".61\r\n");
    integrate(root + "\\extras\\visual_studio_integration\\MSBuildExtensions", release);
    env("CUDA_PATH", root).env("CUDA_PATH_V" + release.replace('.', '_'), root);
    return onPath(cuda.major() < 13 ? dlls : dlls + ";" + root + "\\bin");
  }

  /** Puts the four MSBuild files of a release into a folder. */
  public WindowsMachine integrate(String folder, String release) {
    Stream.of("CUDA %.props", "CUDA %.targets", "CUDA %.xml", "Nvda.Build.CudaTasks.v%.dll")
        .forEach(name -> file(folder + "\\" + name.replace("%", release), ""));
    return this;
  }

  /** Unpacks cuDNN's archive: bin, include and lib. */
  public WindowsMachine cudnn(String root, String release, String cuda) {
    Version version = Version.of(release);
    String defines =
        "#define CUDNN_MAJOR %d\r\n#define CUDNN_MINOR %d\r\n#define CUDNN_PATCHLEVEL %d\r\n"
            .formatted(version.major(), version.minor(), version.part(2));
    file(root + "\\include\\cudnn.h", "#include \"cudnn_version.h\"\r\n");
    file(
        root + (version.major() < 8 ? "\\include\\cudnn.h" : "\\include\\cudnn_version.h"),
        defines);
    file(root + "\\lib\\x64\\cudnn.lib", "!<arch>\ncudnn64_" + version.major() + ".dll\0");
    return cudnnDlls(root + "\\bin", release, cuda);
  }

  public WindowsMachine cudnnDlls(String folder, String release, String cuda) {
    Version version = Version.of(release);
    int major = version.major();
    int built = Version.of(cuda).major() * 1000 + Version.of(cuda).minor() * 10;
    Pe front = Pe.dll("cudnn64_" + major + ".dll");
    if (major < 8) {
      front.returns("cudnnGetVersion", major * 1000 + version.minor() * 100 + version.part(2));
      front.returns("cudnnGetCudartVersion", built);
    }
    for (Rows.CudnnPart part : MATRIX.cudnnParts()) {
      if (part.major() == major && part.from() == null) {
        String name = part.fileName(Os.WINDOWS);
        int packed = major << 16 | version.minor() << 8 | version.part(2);
        Pe dll = Pe.dll(name).variable("cudnn_" + part.name() + "_version", packed);
        front.mentions(name);
        dll(
            folder + "\\" + name,
            part.answersVersion() ? dll.returns("cudnnGetCudartVersion", built) : dll);
      }
    }
    return dll(folder + "\\cudnn64_" + major + ".dll", front);
  }

  /** Installs python.org's Python in a folder, on Path. Packages then go there. */
  public WindowsMachine python(String folder, String version) {
    String name = "python" + version.replace(".", "") + ".dll";
    dll(folder + "\\python.exe", Pe.dll("python.exe").needs(name, "VCRUNTIME140.dll"));
    dll(folder + "\\" + name, Pe.dll(name));
    dll(folder + "\\vcruntime140.dll", Pe.dll("VCRUNTIME140.dll"));
    return packagesIn(folder + "\\Lib\\site-packages").onPath(folder);
  }

  public WindowsMachine packagesIn(String folder) {
    site = folder;
    return file(site + "\\pip\\__init__.py", "");
  }

  public String site() {
    return site;
  }

  public WindowsMachine distribution(String name, String version) {
    return file(site + "\\" + name + "-" + version + ".dist-info\\INSTALLER", "pip\r\n");
  }

  private static Pe extension(String name) {
    return Pe.dll(name)
        .needs("python3.dll", "VCRUNTIME140.dll")
        .imports("MSVCP140.dll", "_Mtx_lock");
  }

  /** The wheel of 2017, which links its CUDA libraries and has no build_info. */
  public WindowsMachine tensorflow13() {
    String name = "_pywrap_tensorflow_internal.pyd";
    Pe module =
        extension(name)
            .needs("nvcuda.dll", "cublas64_80.dll", "cufft64_80.dll", "curand64_80.dll")
            .needs("cusolver64_80.dll", "cudnn64_6.dll");
    return distribution("tensorflow_gpu", "1.3.0")
        .file(site + "\\tensorflow\\__init__.py", "")
        .dll(site + "\\tensorflow\\python\\" + name, module);
  }

  public WindowsMachine tensorflow2(String version) {
    String name = "_pywrap_tensorflow_internal.pyd";
    String facts =
        Version.of(version).minor() > 10
            ? "('is_cuda_build', False)"
            : "('cuda_version', '64_112'), ('cudnn_version', '64_8'), ('is_cuda_build', True)";
    return distribution("tensorflow", version)
        .file(
            site + "\\tensorflow\\python\\platform\\build_info.py",
            "build_info = collections.OrderedDict(["
                + facts
                + ", ('msvcp_dll_names', 'msvcp140.dll,msvcp140_1.dll')])\r\n")
        .dll(site + "\\tensorflow\\python\\" + name, extension(name));
  }

  /** torch 2.5.1: the cu124 wheel with its DLLs inside, or PyPI's. */
  public WindowsMachine torch(boolean gpu) {
    String lib = site + "\\torch\\lib";
    String version = gpu ? "2.5.1+cu124" : "2.5.1+cpu";
    distribution("torch", gpu ? version : "2.5.1")
        .file(
            site + "\\torch\\version.py",
            "__version__ = '" + version + "'\r\ncuda = " + (gpu ? "'12.4'" : "None") + "\r\n")
        .dll(lib + "\\c10.dll", extension("c10.dll"))
        .dll(site + "\\torch\\_C.cp310-win_amd64.pyd", extension("_C.pyd").needs("c10.dll"));
    if (gpu) {
      String[] bundled = {"cudart64_12.dll", "cublas64_12.dll"};
      Stream.of(bundled).forEach(name -> dll(lib + "\\" + name, Pe.dll(name)));
      cudnnDlls(lib, "9.1.0", "12.4");
      dll(
          lib + "\\torch_cuda.dll",
          extension("torch_cuda.dll").needs(bundled).needs("cudnn64_9.dll").delays("nvcuda.dll"));
    }
    return this;
  }

  /** CuPy 12 for CUDA 12. */
  public WindowsMachine cupy() {
    distribution("cupy_cuda12x", "12.3.0")
        .file(site + "\\cupy\\_version.py", "__version__ = '12.3.0'")
        .dll(site + "\\cupy\\_core\\core.cp310-win_amd64.pyd", extension("core.pyd"))
        .dll(site + "\\cupy_backends\\cuda\\api\\runtime.pyd", extension("runtime.pyd"));
    for (String key : List.of("nvrtc", "cublas", "curand", "cusparse", "cusolver", "cufft")) {
      String name = MATRIX.libraries().fileName(key, Version.of(12), null, Os.WINDOWS);
      dll(site + "\\cupy_backends\\cuda\\libs\\" + key + ".pyd", extension(key).needs(name));
    }
    return this;
  }

  /** Installs Visual Studio 2017 or later, with a C++ toolset or with null none. */
  public WindowsMachine visualStudio(String root, String version, String toolset) {
    studios.add(Map.of("installationPath", root, "installationVersion", version));
    file(root + "\\Common7\\IDE\\devenv.exe", "");
    if (toolset != null) {
      file(root + "\\VC\\Tools\\MSVC\\" + toolset + "\\bin\\Hostx64\\x64\\cl.exe", "");
    }
    return program(
        "C:\\Program Files (x86)\\Microsoft Visual Studio\\Installer\\vswhere.exe",
        Json.MAPPER.valueToTree(studios).toString());
  }

  public Run run(String... arguments) {
    return Run.of(host, "", arguments);
  }

  /** Runs {@code check --json --no-redact}. */
  public Report check(String... arguments) {
    List<String> line = new ArrayList<>(List.of("check", "--json", "--no-redact"));
    line.addAll(List.of(arguments));
    return run(line.toArray(String[]::new)).report();
  }
}
