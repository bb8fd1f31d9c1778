package dev.gpudoctor.snapshot;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads path lists as the loader does. The probe and the loader model must agree on this. */
public final class SearchPaths {
  private SearchPaths() {}

  /** The entries of a variable, as the user spelled them. */
  public static List<String> entries(Os os, String variable, @Nullable String value) {
    if (value == null || value.isEmpty()) {
      return List.of();
    }
    if (variable.equals("LD_PRELOAD")) {
      return Stream.of(value.split("[: ]")).filter(entry -> !entry.isEmpty()).toList();
    }
    String separator = os.pathSeparator();
    String list = variable.equals("LD_LIBRARY_PATH") ? value.replace(";", separator) : value;
    return List.of(list.split(separator, -1));
  }

  /** The folder of an entry of Windows' Path; null for an empty one, which the loader skips. */
  public static @Nullable TargetPath windowsFolder(String entry, TargetPath workingDirectory) {
    return entry.isBlank() ? null : workingDirectory.resolve(entry.stripTrailing());
  }

  /** The folders of a DT_RPATH or DT_RUNPATH string. */
  public static List<TargetPath> embedded(
      @Nullable String list, TargetPath origin, Machine machine) {
    if (list == null || list.isEmpty()) {
      return List.of();
    }
    Set<TargetPath> folders = new LinkedHashSet<>();
    for (String entry : list.split(":", -1)) {
      folders.add(expand(entry, origin, machine));
    }
    return List.copyOf(folders);
  }

  /**
   * One entry, with the loader's tokens replaced. An empty or relative one starts at the working
   * directory.
   */
  public static TargetPath expand(String entry, TargetPath origin, Machine machine) {
    String path = entry;
    if (path.indexOf('$') >= 0) {
      boolean multiarch = machine.distribution().contains("debian");
      path =
          replace(
              path, "LIB", multiarch ? "lib/" + machine.architecture() + "-linux-gnu" : "lib64");
      path = replace(path, "PLATFORM", machine.architecture());
      path = replace(path, "ORIGIN", origin.toString());
    }
    TargetPath start = Objects.requireNonNullElse(machine.workingDirectory(), TargetPath.of("/"));
    return path.isEmpty() ? start : start.resolve(path);
  }

  private static String replace(String path, String token, String value) {
    String plain = (path + "/").replace("$" + token + "/", value + "/");
    return plain.substring(0, plain.length() - 1).replace("${" + token + "}", value);
  }

  /** The folder of the headers that go with the libraries in this one. */
  public static TargetPath includeBeside(TargetPath folder) {
    TargetPath at = folder.isWindows() && folder.name().equals("x64") ? folder.parent() : folder;
    TargetPath parent = at.parent();
    // cuDNN's Windows installer keeps each CUDA's build in bin/12.6 and include/12.6.
    if (folder.isWindows() && parent.name().equalsIgnoreCase("bin")) {
      return parent.parent().resolve("include/" + at.name());
    }
    return (parent.name().equals("lib") ? parent.parent() : parent).resolve("include");
  }
}
