package dev.gpudoctor.host;

import java.io.File;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Undoes what the launcher did to start the JVM safely. It lists the variables that it changed in
 * {@code GPUDOCTOR_SAVED}, and keeps each one that was set in {@code GPUDOCTOR_SAVED_<name>}.
 */
public final class UserVariables {
  private static final String SAVED = "GPUDOCTOR_SAVED";

  private UserVariables() {}

  public static Map<String, String> get() {
    Map<String, String> user =
        File.separatorChar == '\\' ? new TreeMap<>(String.CASE_INSENSITIVE_ORDER) : new HashMap<>();
    user.putAll(NativeNames.variables());
    String changed = user.remove(SAVED);
    for (String name : changed == null ? new String[0] : changed.split(" ")) {
      String value = user.remove(SAVED + "_" + name);
      user.remove(name);
      if (value != null) {
        user.put(name, value);
      }
    }
    return Collections.unmodifiableMap(user);
  }
}
