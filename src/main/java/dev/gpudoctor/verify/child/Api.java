package dev.gpudoctor.verify.child;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One of NVIDIA's libraries, whose functions return zero or a code for what went wrong. */
final class Api {
  /** JNA unloads a library that nothing refers to. */
  private static final List<NativeLibrary> LOADED = new ArrayList<>();

  private final NativeLibrary library;
  private final BiFunction<Api, Integer, @Nullable String> codeName;

  private Api(NativeLibrary library, BiFunction<Api, Integer, @Nullable String> codeName) {
    this.library = library;
    this.codeName = codeName;
  }

  /** Loads the files in order. The last is the library, and the others are what it may ask for. */
  static Api load(List<String> files, BiFunction<Api, Integer, @Nullable String> codeName) {
    NativeLibrary last = null;
    String complaint = "";
    for (String file : files) {
      try {
        last = NativeLibrary.getInstance(file);
        LOADED.add(last);
      } catch (UnsatisfiedLinkError e) {
        last = null;
        complaint = e.toString().lines().limit(2).reduce("", (first, second) -> second);
      }
    }
    if (last == null) {
      throw StepEnded.error(complaint);
    }
    return new Api(last, codeName);
  }

  NativeLibrary library() {
    return library;
  }

  int attempt(String function, @Nullable Object... arguments) {
    return library.getFunction(function).invokeInt(arguments);
  }

  void call(String function, @Nullable Object... arguments) {
    check(function, attempt(function, arguments));
  }

  void check(String function, int code) {
    if (code != 0) {
      throw StepEnded.error(function + ": " + describe(code));
    }
  }

  private String describe(int code) {
    try {
      String name = codeName.apply(this, code);
      return name == null ? String.valueOf(code) : name + " (" + code + ")";
    } catch (UnsatisfiedLinkError tooOldToNameItsCodes) {
      return String.valueOf(code);
    }
  }

  /** Calls a function that answers through its first argument: a handle, address or number. */
  long get(String function, @Nullable Object... arguments) {
    try (Memory answer = new Memory(Long.BYTES)) {
      answer.clear();
      @Nullable Object[] all = new Object[arguments.length + 1];
      all[0] = answer;
      System.arraycopy(arguments, 0, all, 1, arguments.length);
      call(function, all);
      return answer.getLong(0);
    }
  }

  @Nullable String text(String function, int code) {
    Pointer text = library.getFunction(function).invokePointer(new Object[] {code});
    return text == null ? null : text.getString(0);
  }
}
