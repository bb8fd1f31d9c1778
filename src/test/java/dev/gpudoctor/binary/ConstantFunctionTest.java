package dev.gpudoctor.binary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.Gcc;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConstantFunctionTest {
  @ParameterizedTest
  @ValueSource(strings = {"-O0", "-O2", "-Os"})
  void readsOnlyFunctionsThatDoNothingElse(String level, @TempDir Path folder) throws IOException {
    String source =
        """
        int variable = 0xc3c031;
        long version(void) { return 91002; }
        int fails(int flags, void *out) { return -1; }
        int zero(void) { return 0; }
        int depends(int x) { return x ? 34 : 0; }
        void nothing(void) {}
        void spins(void) { for (;;); }
        """;
    ElfFile file = Samples.elf(Gcc.in(folder).library("lib.so", source, level));

    assertThat(file.constantReturnedBy("version")).hasValue(91002);
    assertThat(file.constantReturnedBy("fails")).hasValue(-1);
    assertThat(file.constantReturnedBy("zero")).hasValue(0);
    for (String other : new String[] {"variable", "depends", "nothing", "spins", "absent"}) {
      assertThat(file.constantReturnedBy(other)).as(other).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "bti; mov w0 34; ret, d503245f 52800440 d65f03c0, 34",
    "mov w0 -1; ret, 12800000 d65f03c0, -1",
    "mov x0; movk; ret, d28c6f40 f2a00020 d65f03c0, 91002",
    "b over a trap, 14000002 00000000 52800440 d65f03c0, 34",
    "stp; mov fp; mov w0; ldp; ret, a9bf7bfd 910003fd 52800440 a8c17bfd d65f03c0, 34",
    "sub sp; str; mov w0; add sp; ret, d10043ff b9000fe0 52800440 910043ff d65f03c0, 34",
    "mov w1; ret, 52800441 d65f03c0,",
    "mov w0; bl; ret, 52800440 94000001 d65f03c0,"
  })
  void followsAarch64(String meaning, String words, Long expected) throws IOException {
    byte[] bytes = new byte[64];
    ByteBuffer code = Samples.fields(bytes);
    for (String word : words.split(" ")) {
      code.putInt(Integer.parseUnsignedInt(word, 16));
    }
    AddressMap addresses = new AddressMap();
    addresses.add(0x1000, 0, 64);

    OptionalLong result =
        ConstantFunction.aarch64(new Bytes(ByteSource.of(bytes), 0), addresses, 0x1000);

    assertThat(result)
        .as(meaning)
        .isEqualTo(expected == null ? OptionalLong.empty() : OptionalLong.of(expected));
  }
}
