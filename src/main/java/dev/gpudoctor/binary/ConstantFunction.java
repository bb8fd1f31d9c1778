package dev.gpudoctor.binary;

import java.io.IOException;
import java.util.OptionalLong;

/** Follows a function that only returns a constant, and gives up at any other instruction. */
final class ConstantFunction {
  private static final int MAX_STEPS = 32;

  private ConstantFunction() {}

  static OptionalLong x86(Bytes bytes, AddressMap addresses, long entry) throws IOException {
    OptionalLong result = OptionalLong.empty();
    long address = entry;
    for (int step = 0; step < MAX_STEPS; step++) {
      long at = addresses.find(address);
      if (!bytes.holds(at, 10)) {
        break;
      }
      // Big-endian, so that the constants below read as a disassembler prints them.
      int four = Integer.reverseBytes(bytes.i32(at));
      int three = four >>> 8;
      int two = four >>> 16;
      int one = four >>> 24;
      if (one == 0xc3 || two == 0xf3c3) { // ret
        return result;
      } else if (one == 0xb8) { // mov eax, imm32
        result = OptionalLong.of(bytes.i32(at + 1));
        address += 5;
      } else if (three == 0x48c7c0) { // mov rax, imm32
        result = OptionalLong.of(bytes.i32(at + 3));
        address += 7;
      } else if (two == 0x48b8) { // mov rax, imm64
        result = OptionalLong.of(bytes.i64(at + 2));
        address += 10;
      } else if (two == 0x31c0 || two == 0x33c0) { // xor eax, eax
        result = OptionalLong.of(0);
        address += 2;
      } else if (three == 0x83c8ff) { // or eax, -1
        result = OptionalLong.of(-1);
        address += 3;
      } else if (one == 0xeb) { // jmp rel8
        address += 2 + (byte) two;
      } else if (one == 0xe9) { // jmp rel32
        address += 5L + bytes.i32(at + 1);
      } else if (x86FrameLength(four) > 0) {
        address += x86FrameLength(four);
      } else {
        break;
      }
    }
    return OptionalLong.empty();
  }

  /** The length of an instruction that only keeps the stack frame; zero for any other. */
  private static int x86FrameLength(int four) {
    int one = four >>> 24;
    if (one == 0x55 || one == 0x5d || one == 0xc9 || one == 0x90) { // push, pop rbp; leave; nop
      return 1;
    } else if (four >>> 8 == 0x4889e5) { // mov rbp, rsp
      return 3;
    } else if (four == 0xf30f1efa) { // endbr64
      return 4;
    }
    int prefix = (one & 0xf3) == 0x40 ? 1 : 0;
    boolean spill = (four << (8 * prefix) >>> 16 & 0xffc7) == 0x8945; // mov [rbp+disp8], reg
    return spill ? 3 + prefix : 0;
  }

  static OptionalLong aarch64(Bytes bytes, AddressMap addresses, long entry) throws IOException {
    OptionalLong result = OptionalLong.empty();
    long address = entry;
    for (int step = 0; step < MAX_STEPS; step++) {
      long at = addresses.find(address);
      if (!bytes.holds(at, 4)) {
        break;
      }
      int word = bytes.i32(at);
      int moveToResult = word & 0x7f80001f;
      int shift = 16 * (word >>> 21 & 3);
      long immediate = (word >>> 5 & 0xffffL) << shift;
      if (word == 0xd65f03c0) { // ret
        return result;
      } else if (moveToResult == 0x52800000) { // movz
        result = inRegister(word, immediate);
      } else if (moveToResult == 0x12800000) { // movn
        result = inRegister(word, ~immediate);
      } else if (moveToResult == 0x72800000 && result.isPresent()) { // movk
        result = inRegister(word, (result.getAsLong() & ~(0xffffL << shift)) | immediate);
      } else if (word >>> 26 == 0b000101) { // b
        address += 4L * (word << 6 >> 6) - 4;
      } else if (!keepsAarch64Frame(word)) {
        break;
      }
      address += 4;
    }
    return OptionalLong.empty();
  }

  private static OptionalLong inRegister(int word, long value) {
    boolean wide = word < 0;
    return OptionalLong.of(wide ? value : (int) value);
  }

  private static boolean keepsAarch64Frame(int word) {
    return (word & 0xfffff01f) == 0xd503201f // nop, bti, paciasp and the other hints
        || (word & 0xfe007fff) == 0xa8007bfd // stp or ldp x29, x30, [sp]
        || word == 0x910003fd // mov x29, sp
        || (word & 0xbf8003ff) == 0x910003ff // add or sub sp, sp, imm
        || (word & 0xbfc003e0) == 0xb90003e0; // str reg, [sp, imm]
  }
}
