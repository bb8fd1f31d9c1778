package dev.gpudoctor.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpudoctor.snapshot.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A fresh Wine prefix that passes for Windows 10, with the JDK and Python that CI installs. */
public final class Wine implements AutoCloseable {
  private static final String MINGW = "x86_64-w64-mingw32";

  /** Prints the file beside it that has its name and ".out". */
  private static final String PARROT =
      """
      #include <windows.h>
      int main(void) {
        wchar_t name[1024]; char text[8192]; DWORD size = 0;
        GetModuleFileNameW(0, name, 1000);
        HANDLE file = CreateFileW(lstrcatW(name, L".out"), GENERIC_READ, 1, 0, OPEN_EXISTING, 0, 0);
        ReadFile(file, text, sizeof text, &size, 0);
        return !WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, size, &size, 0);
      }
      """;

  public final Path tools;
  private final Path folder;
  private final Map<String, String> variables = new HashMap<>();

  public Wine(Path folder) {
    String installed = System.getenv("GPUDOCTOR_WINDOWS_TOOLS");
    assumeTrue(installed != null, "GPUDOCTOR_WINDOWS_TOOLS is not set; .ci/setup/wine.sh sets it");
    this.tools = Path.of(installed);
    this.folder = folder;
    variables.putAll(
        Map.of(
            "PATH",
            System.getenv("PATH"),
            "HOME",
            folder.toString(),
            "LC_ALL",
            "C.UTF-8",
            "WINEPREFIX",
            folder.resolve("prefix").toString(),
            "WINEDLLOVERRIDES",
            "mscoree,mshtml,winemenubuilder.exe=",
            "WINEDEBUG",
            "-all"));
    // The services start now and stay, or they would hold a later command's pipes open.
    Run boot =
        Run.process(
            folder,
            variables,
            "sh",
            "-c",
            "mkdir prefix && wineserver -p120 >&2 && timeout 300 wine winecfg -v win10 >&2");
    assertThat(boot.code()).as(boot.err()).isZero();
  }

  public Path drive() {
    return folder.resolve("prefix/drive_c");
  }

  public Gcc mingw() {
    return Gcc.cross(MINGW, folder);
  }

  /** A file of this machine, as Windows programs name it. */
  public static String outside(Path path) {
    return "Z:" + path.toAbsolutePath().toString().replace('/', '\\');
  }

  public Run run(Map<String, String> more, String... command) {
    Map<String, String> all = new HashMap<>(variables);
    all.putAll(more);
    // Under Wine, Python refuses a file as a standard stream.
    String script = "{ timeout 150 wine \"$@\" <\"${INPUT:-/dev/null}\" 2>&1 >&3 | cat >&2; } 3>&1";
    return Run.process(
        folder,
        all,
        Stream.concat(Stream.of("bash", "-o", "pipefail", "-c", script, "bash"), Stream.of(command))
            .toArray(String[]::new));
  }

  /** Makes a described machine's registry and programs real. */
  public void install(WindowsMachine machine) throws IOException {
    byte[] parrot = Files.readAllBytes(mingw().program("parrot.exe", PARROT));
    machine.host.programs.forEach(
        (path, output) ->
            machine.file(path, parrot).file(path + ".out", output.apply(List.of()).value()));
    StringBuilder text = new StringBuilder("\ufeffWindows Registry Editor Version 5.00\r\n");
    machine.host.registry.forEach(
        (key, values) -> {
          String hive = key.startsWith("HKCU") ? "HKEY_CURRENT_USER" : "HKEY_LOCAL_MACHINE";
          text.append("\r\n[" + hive + key.substring(4) + "]\r\n");
          values.forEach(
              (name, value) ->
                  text.append("\"" + name + "\"=\"" + value.replace("\\", "\\\\") + "\"\r\n"));
        });
    Path file = Files.writeString(folder.resolve("machine.reg"), text, StandardCharsets.UTF_16LE);
    assertThat(run(Map.of(), "reg", "import", outside(file)).code()).isZero();
  }

  /**
   * Runs a command in a terminal that has these variables. They go by way of a Python program,
   * because Wine would replace some of them with the registry's.
   */
  public Run inTerminal(Map<String, String> terminal, String... command) throws IOException {
    Path job = folder.resolve("job.json");
    Json.MAPPER.writeValue(job.toFile(), List.of(terminal, command));
    String script =
        "import json, os, subprocess, sys; env, line = json.load(open(sys.argv[1], encoding='utf8'));"
            + " sys.exit(subprocess.call(line, env={**os.environ, **env}, cwd='C:/work'))";
    return run(Map.of(), outside(tools.resolve("python.exe")), "-S", "-c", script, outside(job));
  }

  @Override
  public void close() {
    Run.process(folder, variables, "sh", "-c", "wineserver -k; wineserver -w");
  }
}
