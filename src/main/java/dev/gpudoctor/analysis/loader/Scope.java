package dev.gpudoctor.analysis.loader;

import dev.gpudoctor.snapshot.Binary;
import dev.gpudoctor.snapshot.TargetPath;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The files in which the loader looks for a symbol: the global ones, and those of one dlopen. */
final class Scope {
  private final Map<TargetPath, Copy> files = new LinkedHashMap<>();

  Scope(Collection<Copy> global, Collection<Copy> local) {
    for (Copy file : global) {
      files.put(file.real(), file);
    }
    for (Copy file : local) {
      files.putIfAbsent(file.real(), file);
    }
  }

  static boolean isPromised(Copy file) {
    Binary.Linking linking = file.binary().linking();
    return linking != null && linking.promised();
  }

  boolean resolves(Binary.OpenImport symbols) {
    for (TargetPath provider : symbols.providers()) {
      if (files.containsKey(provider)) {
        return true;
      }
    }
    for (Copy file : files.values()) {
      if (isPromised(file)
          && (symbols.library() == null || symbols.library().equals(file.binary().soname()))) {
        return true;
      }
    }
    return false;
  }
}
