package dev.gpudoctor.binary;

import java.io.IOException;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A library's exported code and data, alike for ELF and PE. */
abstract class Image {
  enum Processor {
    X86_64,
    AARCH64,
    OTHER
  }

  /** The size is zero where the file does not state it. */
  record Symbol(long address, long size, boolean function) {}

  final Bytes bytes;
  final AddressMap addresses;
  final Processor processor;

  Image(Bytes bytes, AddressMap addresses, Processor processor) {
    this.bytes = bytes;
    this.addresses = addresses;
    this.processor = processor;
  }

  abstract @Nullable Symbol find(String name) throws IOException;

  OptionalLong constantReturnedBy(String name) throws IOException {
    Symbol symbol = find(name);
    if (symbol == null || !symbol.function) {
      return OptionalLong.empty();
    }
    return switch (processor) {
      case X86_64 -> ConstantFunction.x86(bytes, addresses, symbol.address);
      case AARCH64 -> ConstantFunction.aarch64(bytes, addresses, symbol.address);
      case OTHER -> OptionalLong.empty();
    };
  }

  /** What a getter returns, though it may log the call first; zero where unknown. */
  long resultOf(String getter) throws IOException {
    OptionalLong constant = constantReturnedBy(getter);
    return constant.isPresent()
        ? constant.getAsLong()
        : X86Code.sole(X86Code.of(this, getter, 0).returnedConstants()).orElse(0);
  }

  /** The value in the file of an exported 32-bit variable. */
  OptionalLong variable(String name) throws IOException {
    Symbol symbol = find(name);
    long offset = symbol == null || symbol.function ? -1 : addresses.find(symbol.address);
    return bytes.holds(offset, 4) ? OptionalLong.of(bytes.i32(offset)) : OptionalLong.empty();
  }
}
