package dev.gpudoctor.host;

import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.Win32Exception;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinReg;
import dev.gpudoctor.snapshot.Fact;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** Reads the registry. Apart from the host, so that JNA loads only on Windows. */
final class WindowsRegistry {
  private WindowsRegistry() {}

  static Fact<List<String>> keys(String key) {
    return read(key, (hive, path) -> List.of(Advapi32Util.registryGetKeys(hive, path)));
  }

  static Fact<Map<String, String>> values(String key) {
    return read(
        key,
        (hive, path) -> {
          Map<String, String> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          Advapi32Util.registryGetValues(hive, path)
              .forEach(
                  (name, value) -> {
                    if (value instanceof String[] lines) {
                      texts.put(name, String.join("\n", lines));
                    } else if (value instanceof String text) {
                      texts.put(name, text);
                    }
                  });
          return texts;
        });
  }

  private static <T> Fact<T> read(String key, BiFunction<WinReg.HKEY, String, T> call) {
    WinReg.HKEY hive =
        key.startsWith("HKCU\\") ? WinReg.HKEY_CURRENT_USER : WinReg.HKEY_LOCAL_MACHINE;
    try {
      return Fact.of(call.apply(hive, key.substring(key.indexOf('\\') + 1)));
    } catch (Win32Exception e) {
      return (e.getErrorCode() & 0xffff) == WinError.ERROR_FILE_NOT_FOUND
          ? Fact.absent()
          : Fact.unavailable(key + ": " + e.getMessage());
    } catch (RuntimeException | LinkageError e) {
      // JNA throws for a value of a type that it does not know, and where it cannot unpack itself.
      return Fact.unavailable(key + ": " + e);
    }
  }
}
