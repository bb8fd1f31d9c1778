package dev.gpudoctor.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpudoctor.snapshot.Fact;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Describes an Ubuntu machine as a user would, builds its files in a folder, and runs the real
 * commands on it.
 */
public final class FakeMachine {
  public static final String HOME = "/home/alice";
  public static final String SYSTEM_LIBS = "/usr/lib/x86_64-linux-gnu";

  public final FakeHost host;
  private final Path root;

  public FakeMachine(Path root) {
    this.root = root;
    this.host = new FakeHost(root);
    env("HOME", HOME).env("USER", "alice").env("PATH", "/usr/bin");
    file(
        "/etc/os-release",
        "PRETTY_NAME=\"Ubuntu 22.04.4 LTS\"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"22.04\"\n");
    file("/proc/sys/kernel/osrelease", "6.5.0-41-generic\n");
    file("/proc/cpuinfo", "model name\t: Test CPU\nflags\t\t: sse4_2 avx avx2\n");
    file("/proc/meminfo", "MemTotal:       32000000 kB\n");
    file("/sys/bus/pci/devices/0000:00:00.0/vendor", "0x8086\n");
    link("/lib", "usr/lib").library(SYSTEM_LIBS + "/libc.so.6", Elf.library("libc.so.6"));
  }

  /** The place on this machine of a path on the fake one. */
  public Path path(String path) {
    return root.resolve(path.substring(1));
  }

  /** A null value unsets. */
  public FakeMachine env(String name, String value) {
    host.variables.compute(name, (unused, old) -> value);
    return this;
  }

  public FakeMachine file(String path, String text) {
    return file(path, text.getBytes(UTF_8));
  }

  public FakeMachine file(String path, byte[] content) {
    return change(path, file -> Files.write(file, content));
  }

  public FakeMachine library(String path, Elf elf) {
    return file(path, elf.bytes());
  }

  public FakeMachine link(String path, String target) {
    return change(path, file -> Files.createSymbolicLink(file, Path.of(target)));
  }

  public FakeMachine remove(String path) {
    return change(path, file -> {});
  }

  public FakeMachine program(String path, Function<List<String>, Fact<String>> output) {
    host.programs.put(path, output);
    return change(path, file -> Files.createFile(file).toFile().setExecutable(true));
  }

  private interface Change {
    void make(Path file) throws IOException;
  }

  private FakeMachine change(String path, Change change) {
    Path file = path(path);
    try {
      Files.createDirectories(file.getParent());
      if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
        try (Stream<Path> old = Files.walk(file)) {
          for (Path each : old.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(each);
          }
        }
      }
      change.make(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Adds a card to the PCI bus, by its name in the matrix. It has no driver yet. */
  public FakeMachine gpu(String name) {
    Nvidia.card(this, name);
    return this;
  }

  /** Installs and loads a driver for the cards so far, with nvidia-smi and an answer to cuInit. */
  public FakeMachine driver(String version) {
    Nvidia.driver(this, version);
    return this;
  }

  /** Installs a toolkit in /usr/local/cuda-RELEASE, on no path. */
  public FakeMachine toolkit(String release) {
    Nvidia.toolkit(this, release);
    return this;
  }

  /** Unpacks cuDNN into a folder, with its versioned files and their links. */
  public FakeMachine cudnn(String folder, String version, String cuda) {
    Nvidia.cudnn(this, folder, version, cuda, false);
    return this;
  }

  /** Makes a venv and activates it. */
  public Venv venv(String prefix, String python) {
    return new Venv(this, prefix, python);
  }

  public Run run(String... arguments) {
    return Run.of(host, "", arguments);
  }

  /** Runs {@code check --json --no-redact}. */
  public Report check(String... arguments) {
    return run(Stream.concat(Stream.of("check", "--json", "--no-redact"), Stream.of(arguments))
            .toArray(String[]::new))
        .report();
  }
}
