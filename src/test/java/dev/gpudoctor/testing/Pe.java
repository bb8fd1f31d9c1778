package dev.gpudoctor.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes small DLLs, so that machines can be laid out where no cross compiler is installed. */
public final class Pe {
  private static final int HEADERS = 0x400;
  private static final int CODE = 0x1000;
  private static final int DATA = 0x2000;

  private final String name;
  private final Map<String, List<String>> imports = new LinkedHashMap<>();
  private final Map<String, List<String>> delayed = new LinkedHashMap<>();
  private final Map<String, Integer> exports = new TreeMap<>();
  private final ByteBuffer image = ByteBuffer.allocate(0x4000).order(ByteOrder.LITTLE_ENDIAN);
  private int codeEnd = CODE;
  private boolean wide = true;

  private Pe(String name) {
    this.name = name;
    image.position(DATA);
  }

  public static Pe dll(String name) {
    return new Pe(name).needs("KERNEL32.dll", "api-ms-win-crt-runtime-l1-1-0.dll");
  }

  public Pe needs(String... dlls) {
    Stream.of(dlls).forEach(dll -> imports.put(dll, List.of()));
    return this;
  }

  public Pe imports(String dll, String... symbols) {
    imports.put(dll, List.of(symbols));
    return this;
  }

  public Pe delays(String dll) {
    delayed.put(dll, List.of());
    return this;
  }

  public Pe returns(String function, int value) {
    exports.put(function, codeEnd);
    image.put(codeEnd, (byte) 0xb8).putInt(codeEnd + 1, value).put(codeEnd + 5, (byte) 0xc3);
    codeEnd += 16;
    return this;
  }

  public Pe variable(String variable, int value) {
    exports.put(variable, numbers(value));
    return this;
  }

  public Pe mentions(String literal) {
    text(literal);
    return this;
  }

  public Pe for32Bits() {
    wide = false;
    return this;
  }

  /** Addresses equal file offsets. */
  public byte[] bytes() {
    int optional = 0x58;
    int directories = optional + (wide ? 112 : 96);
    image.put(0, "MZ".getBytes(UTF_8)).putInt(60, 0x40).put(0x40, "PE".getBytes(UTF_8));
    image.putShort(0x44, (short) (wide ? 0x8664 : 0x14c)).putShort(0x46, (short) 2);
    image.putShort(0x54, (short) (directories + 128 - optional));
    image.putShort(optional, (short) (wide ? 0x20b : 0x10b)).putInt(optional + 60, HEADERS);
    image.putInt(directories - 4, 16);
    image.putInt(directories, exportDirectory()).putInt(directories + 4, 40);
    image.putInt(directories + 8, descriptors(imports, 5, 3, 0));
    image.putInt(directories + 13 * 8, descriptors(delayed, 8, 1, 4));
    section(directories + 128, CODE, DATA - CODE, 0x60000020);
    section(directories + 168, DATA, image.capacity() - DATA, 0x40000040);
    return image.array();
  }

  private void section(int header, int start, int size, int flags) {
    image.putInt(header + 8, size).putInt(header + 12, start).putInt(header + 16, size);
    image.putInt(header + 20, start).putInt(header + 36, flags);
  }

  private int exportDirectory() {
    int names = numbers(exports.keySet().stream().mapToInt(this::text).toArray());
    int addresses = numbers(exports.values().stream().mapToInt(Integer::intValue).toArray());
    int ordinals = image.position();
    IntStream.range(0, exports.size()).forEach(i -> image.putShort((short) i));
    int count = exports.size();
    return numbers(0, 0, 0, text(name), 1, count, count, addresses, names, ordinals);
  }

  private int descriptors(Map<String, List<String>> dlls, int fields, int nameAt, int listAt) {
    int[] table = new int[(dlls.size() + 1) * fields];
    int at = 0;
    for (Map.Entry<String, List<String>> dll : dlls.entrySet()) {
      int[] list = new int[2 * dll.getValue().size() + 2];
      for (int i = 0; i < dll.getValue().size(); i++) {
        list[wide ? 2 * i : i] = text("\0\0" + dll.getValue().get(i));
      }
      table[at + nameAt] = text(dll.getKey());
      table[at + listAt] = numbers(list);
      at += fields;
    }
    return numbers(table);
  }

  private int numbers(int... values) {
    int start = image.position();
    IntStream.of(values).forEach(image::putInt);
    return start;
  }

  private int text(String value) {
    int start = image.position();
    image.put((value + "\0").getBytes(UTF_8));
    return start;
  }
}
