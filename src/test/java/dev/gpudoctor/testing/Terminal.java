package dev.gpudoctor.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** A user's shell on this machine, in a scratch folder, with the real launcher as {@code gd}. */
public final class Terminal {
  public final Map<String, String> variables = new HashMap<>();
  private final Path folder;

  public Terminal(Path folder) {
    this.folder = folder;
    variables.put("PATH", "/usr/bin:/bin");
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    variables.put("HOME", folder.toString());
    variables.put("GPUDOCTOR", Path.of("gpudoctor").toAbsolutePath().toString());
  }

  public Run run(String script) {
    return Run.process(
        folder, variables, "/bin/bash", "-c", "gd() { \"$GPUDOCTOR\" \"$@\"; }\n" + script);
  }

  /** The output of a script in which nothing may fail. */
  public String must(String script) {
    Run run = run("set -e\n" + script);
    assertThat(run.code()).as(run.out() + run.err()).isZero();
    return run.out();
  }

  /** Puts a driver library with one GPU on the path. The statement runs first in cuInit. */
  public Terminal withDriver(String inCuInit) throws IOException {
    Gcc.in(folder)
        .library(
            "driver/libcuda.so.1",
            """
        #include <stdlib.h>
        #include <string.h>
        #include <sys/mman.h>
        #include <unistd.h>
        int cuInit(int flags) { %s; const char *mask = getenv("CUDA_VISIBLE_DEVICES"); return mask && strcmp(mask, "0") ? 100 : 0; }
        int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
        int cuDeviceGetCount(int *count) { *count = 1; return 0; }
        int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Stand-in"); return 0; }
        int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == 75 ? 8 : which == 76 ? 6 : 0; return 0; }
        """
                .formatted(inCuInit));
    variables.put("LD_LIBRARY_PATH", folder + "/driver");
    return this;
  }
}
