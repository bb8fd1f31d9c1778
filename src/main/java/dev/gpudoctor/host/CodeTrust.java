package dev.gpudoctor.host;

import static java.util.Objects.requireNonNull;

import dev.gpudoctor.snapshot.TargetPath;
import dev.gpudoctor.text.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a check may run a program, or let a child load from a folder. */
final class CodeTrust {
  private static final int STICKY = 01000;
  private static final int GROUP_WRITES = 0020;
  private static final int OTHERS_WRITE = 0002;

  private CodeTrust() {}

  static @Nullable String objection(Host host, TargetPath code) {
    TargetPath real = host.realPath(code).value();
    if (real == null) {
      return null;
    }
    TargetPath folder = host.isFolder(real) ? real : real.parent();
    for (TargetPath at = folder; !at.equals(at.parent()); at = at.parent()) {
      if (at.name().equals("site-packages") || host.isPythonEnvironment(at)) {
        return Reason.IN_ENVIRONMENT.stored();
      }
    }
    if (!host.isAdministrator()) {
      return null;
    }
    TargetPath named = host.isFolder(real) ? code.normalized() : code.normalized().parent();
    if (dependsOnWorkingDirectory(host, folder) || dependsOnWorkingDirectory(host, named)) {
      return Reason.IN_WORKING_FOLDER.stored();
    }
    // Whoever can replace a link on the way chooses the code, as does whoever can write the file.
    return othersCanWrite(real) || othersCanWrite(code.normalized())
        ? Reason.CHANGEABLE.stored()
        : null;
  }

  /** The working directory itself, or a folder that a search path names relative to it. */
  private static boolean dependsOnWorkingDirectory(Host host, TargetPath folder) {
    if (isSystemFolder(folder)) {
      return false;
    }
    TargetPath start = host.workingDirectory();
    for (String variable : List.of("PATH", "LD_LIBRARY_PATH")) {
      for (String entry : host.entriesOf(variable)) {
        if (!entry.startsWith("/") && start.resolve(entry).normalized().equals(folder)) {
          return true;
        }
      }
    }
    return folder.equals(start);
  }

  private static boolean isSystemFolder(TargetPath folder) {
    return folder.isWithin(TargetPath.of("/usr/bin")) || folder.isWithin(TargetPath.of("/usr/lib"));
  }

  private static boolean othersCanWrite(TargetPath path) {
    Path start = NativeNames.path(path.toString());
    for (Path at = start; at != null; at = at.getParent()) {
      try {
        Map<String, Object> file = Files.readAttributes(at, "unix:mode,uid,gid");
        int mode = (int) requireNonNull(file.get("mode"));
        boolean open =
            (mode & OTHERS_WRITE) != 0
                || ((mode & GROUP_WRITES) != 0 && !Objects.equals(file.get("gid"), 0));
        boolean holdsTheCode =
            at.equals(start) || (at.equals(start.getParent()) && !Files.isDirectory(start));
        if (!Objects.equals(file.get("uid"), 0)
            || !Objects.equals(Files.getAttribute(at, "unix:uid", LinkOption.NOFOLLOW_LINKS), 0)
            || (open && ((mode & STICKY) == 0 || holdsTheCode))) {
          return true;
        }
      } catch (IOException e) {
        return true;
      }
    }
    return false;
  }
}
