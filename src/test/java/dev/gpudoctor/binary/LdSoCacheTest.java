package dev.gpudoctor.binary;

import static dev.gpudoctor.binary.Samples.cut;
import static dev.gpudoctor.binary.Samples.faultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.binary.LdSoCache.Entry;
import dev.gpudoctor.binary.MalformedBinaryException.Kind;
import dev.gpudoctor.testing.Gcc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LdSoCacheTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"new", "old", "compat"})
  void keepsTheAskedNamesInOrder(String format) throws IOException {
    ByteSource cache = Samples.source(Samples.cache(root, format));
    int machine = Samples.elf(root.resolve("first/libx.so.1")).machine();

    List<Entry> entries = LdSoCache.read(cache, "libx.so.1"::equals);

    assertThat(entries)
        .extracting(Entry::path)
        .containsExactly("/first/libx.so.1", "/second/libx.so.1");
    assertThat(entries).allMatch(e -> e.fits(machine, 64) && !e.fits(3, 32) && !e.hwcaps());
  }

  @Test
  void marksEntriesForSomeProcessorsOnly() throws IOException {
    Gcc.in(root).library("first/glibc-hwcaps/x86-64-v3/libx.so.1", "", "-Wl,-soname,libx.so.1");

    List<Entry> entries =
        LdSoCache.read(Samples.source(Samples.cache(root, "new")), "libx.so.1"::equals);

    assertThat(entries).extracting(Entry::hwcaps).containsExactly(true, false, false);
  }

  @Test
  void refusesWhatIsNoWholeCache() throws IOException {
    byte[] whole = Files.readAllBytes(Samples.cache(root, "new"));

    assertThat(faultOf(() -> LdSoCache.read(cut(whole, 60), n -> true))).isEqualTo(Kind.TRUNCATED);
    assertThat(faultOf(() -> LdSoCache.read(ByteSource.of(new byte[99]), n -> true)))
        .isEqualTo(Kind.WRONG_FORMAT);
  }
}
