package dev.gpudoctor.binary;

import dev.gpudoctor.binary.Image.Processor;
import dev.gpudoctor.binary.Image.Symbol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/**
 * A stretch of x86-64 code, searched for the operands of known instructions. It is not decoded, so
 * a match may be chance: callers take a value only if it is plausible and has no rival.
 */
final class X86Code {
  private static final int MAX_FUNCTION = 4096;
  private static final X86Code NONE = new X86Code(new byte[0], 0);

  private final byte[] code;
  private final long address;

  private X86Code(byte[] code, long address) {
    this.code = code;
    this.address = address;
  }

  /** An exported function and the bytes before it, where its private helpers are placed. */
  static X86Code of(Image image, String function, int before) throws IOException {
    Symbol symbol = image.processor == Processor.X86_64 ? image.find(function) : null;
    if (symbol == null || !symbol.function() || symbol.size() < 0 || symbol.size() > MAX_FUNCTION) {
      return NONE;
    }
    return at(image, symbol.address(), before, (int) symbol.size());
  }

  static X86Code at(Image image, long address, int before, int after) throws IOException {
    long offset = image.addresses.find(address);
    int lead = (int) Math.min(before, offset);
    return image.bytes.holds(offset, after)
        ? new X86Code(image.bytes.range(offset - lead, lead + after), address - lead)
        : NONE;
  }

  /** The positions just after each occurrence of the opcode that an operand can follow. */
  List<Integer> after(int operandSize, int... opcode) {
    List<Integer> found = new ArrayList<>();
    byte first = (byte) opcode[0];
    int last = code.length - opcode.length - operandSize;
    for (int at = 0; at <= last; at++) {
      if (code[at] == first && startsWith(at, opcode)) {
        found.add(at + opcode.length);
      }
    }
    return found;
  }

  /** The 32-bit operands of every occurrence of the opcode. */
  List<Long> operands(int... opcode) {
    List<Long> values = new ArrayList<>();
    for (int at : after(4, opcode)) {
      values.add(operand(at));
    }
    return values;
  }

  List<Long> byteOperands(int... opcode) {
    List<Long> values = new ArrayList<>();
    for (int at : after(1, opcode)) {
      values.add((long) code[at]);
    }
    return values;
  }

  /** The constants put in eax on the way out, with only the epilogue left to run. */
  List<Long> returnedConstants() {
    List<Long> values = new ArrayList<>();
    for (int at : after(4, 0xb8)) {
      if (isEpilogue(at + 4)) {
        values.add(operand(at));
      }
    }
    return values;
  }

  /** Where the rip-relative operand at this position points. */
  long target(int at) {
    return address + at + 4 + operand(at);
  }

  X86Code around(int at, int reach) {
    int from = Math.max(0, at - reach);
    int to = Math.min(code.length, at + reach);
    return new X86Code(Arrays.copyOfRange(code, from, to), address + from);
  }

  /** The value on which all agree. */
  static OptionalLong sole(List<Long> values) {
    for (long value : values) {
      if (value != values.get(0)) {
        return OptionalLong.empty();
      }
    }
    return values.isEmpty() ? OptionalLong.empty() : OptionalLong.of(values.get(0));
  }

  private boolean isEpilogue(int start) {
    int at = start;
    while (at < code.length && !startsWith(at, 0xc3)) {
      int prefix = startsWith(at, 0x41) ? 1 : 0;
      if (startsWith(at, 0x48, 0x83, 0xc4)) { // add rsp, imm8
        at += 4;
      } else if (startsWith(at, 0x48, 0x81, 0xc4)) { // add rsp, imm32
        at += 7;
      } else if (startsWith(at, 0xc9)) { // leave
        at++;
      } else if (at + prefix < code.length && isPopOfOtherRegister(code[at + prefix] & 0xff)) {
        at += prefix + 1;
      } else {
        return false;
      }
    }
    return at < code.length;
  }

  private static boolean isPopOfOtherRegister(int opcode) {
    return opcode >= 0x59 && opcode <= 0x5f;
  }

  private boolean startsWith(int at, int... opcode) {
    for (int i = 0; i < opcode.length; i++) {
      if (at + i >= code.length || code[at + i] != (byte) opcode[i]) {
        return false;
      }
    }
    return true;
  }

  private long operand(int at) {
    return (code[at] & 0xff)
        | (code[at + 1] & 0xff) << 8
        | (code[at + 2] & 0xff) << 16
        | code[at + 3] << 24;
  }
}
