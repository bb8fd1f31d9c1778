package dev.gpudoctor.host;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The processes that our children started and left. They are no longer our descendants, so they are
 * known by a variable that they inherited.
 */
final class Strays {
  static final String VARIABLE = "GPUDOCTOR_RUN";
  static final String MARK = Long.toHexString(ThreadLocalRandom.current().nextLong());

  private Strays() {}

  /** Kills them, and returns their number. Without /proc none is found. */
  static int kill() {
    String[] names = new File("/proc").list();
    String load = read("/proc/loadavg").strip();
    if (names == null || load.isEmpty()) {
      return 0;
    }
    long own = ProcessHandle.current().pid();
    long newest = Long.parseLong(load.substring(load.lastIndexOf(' ') + 1));
    int killed = 0;
    for (String name : names) {
      long pid = Character.isDigit(name.charAt(0)) ? Long.parseLong(name) : own;
      // Only those younger than we are. The numbers wrap around.
      boolean younger = newest >= own ? pid > own && pid <= newest : pid > own || pid <= newest;
      if (younger && read("/proc/" + name + "/environ").contains(VARIABLE + "=" + MARK)) {
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
        killed++;
      }
    }
    return killed;
  }

  private static String read(String file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException goneOrNotOurs) {
      return "";
    }
  }
}
