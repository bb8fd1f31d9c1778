package dev.gpudoctor.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.cli.Main;
import dev.gpudoctor.host.OwnJvm;
import dev.gpudoctor.testing.Gcc;
import dev.gpudoctor.testing.Run;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Real processes over libraries that compute on the CPU, and can be told to misbehave. */
final class StandIns {
  final Path root;
  private final Gcc gcc;
  private final String source;

  StandIns(Path root) throws IOException {
    this.root = root.toRealPath();
    this.gcc = Gcc.in(this.root);
    try (InputStream in = StandIns.class.getResourceAsStream("/verify/standin.c")) {
      this.source = new String(in.readAllBytes(), UTF_8);
    }
    library("lib/libcuda.so.1", "-DDRIVER");
    library("lib/libnvidia-ml.so.1", "-DNVML");
    // No installed copy is newer, so these are the ones that verify takes.
    library("lib/libcublas.so.13", "-DCUBLAS");
    library("lib/libcudnn.so.9", "-DCUDNN=91000");
    script(
        "bin/nvcc",
        """
        [ "$1" = --version ] && echo 'Cuda compilation tools, release 13.0, V13.0.88' && exit
        [ -n "$NVCC_SAYS" ] && echo "$NVCC_SAYS" && echo '1 error detected' && exit 1
        [ -n "$4" ] && echo "nvcc fatal : Unsupported gpu architecture 'sm_90'" && exit 1
        printf '#!/bin/sh\\necho "@gpudoctor\\tpassed"; echo "@gpudoctor\\tdone"' >"$3"
        /bin/chmod +x "$3"
        """);
  }

  void library(String file, String kind) throws IOException {
    gcc.library(file, source, "-O1", kind, "-Wl,-soname," + Path.of(file).getFileName());
  }

  private void script(String file, String text) throws IOException {
    assertThat(write(file, "#!/bin/sh\n" + text).toFile().setExecutable(true)).isTrue();
  }

  private Path write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    return Files.writeString(root.resolve(file), text);
  }

  /** A real venv with a torch that links our cuBLAS, and whose import runs this code. */
  String venvWithTorch(String name, String code) throws IOException {
    gcc.run("python3", "-m", "venv", "--without-pip", name);
    String site = gcc.run("sh", "-c", "echo " + name + "/lib/*/site-packages").strip();
    write(site + "/torch/version.py", "__version__ = '2.11.0+cu130'\ncuda = '13.0'\n");
    write(site + "/torch/nn/functional.py", "");
    write(site + "/torch/__init__.py", "import ctypes, os, signal, sys, time\n" + code);
    for (String file : List.of("lib/libtorch_global_deps.so", "_C.abi3.so")) {
      gcc.library(site + "/torch/" + file, "", "-Wl,--no-as-needed", "lib/libcublas.so.13");
    }
    return root.resolve(name).toString();
  }

  /** Words that hold "=" and start with a capital are variables; the rest are options. */
  Run verify(String... words) {
    ProcessBuilder builder = builder(words);
    return Run.process(root, builder.environment(), builder.command().toArray(String[]::new));
  }

  ProcessBuilder builder(String... words) {
    List<String> command = new ArrayList<>(OwnJvm.command(Main.class.getName()));
    command.addAll(List.of("verify", "--no-redact"));
    ProcessBuilder builder = new ProcessBuilder(command).directory(root.toFile());
    builder.environment().clear();
    builder.environment().put("PATH", root + "/bin");
    builder.environment().put("LC_ALL", "C.UTF-8");
    builder.environment().put("LD_LIBRARY_PATH", root + "/lib");
    for (String word : words) {
      if (word.matches("[A-Z_]+=.*")) {
        builder.environment().put(word.split("=", 2)[0], word.split("=", 2)[1]);
      } else {
        command.add(word);
      }
    }
    return builder;
  }
}
