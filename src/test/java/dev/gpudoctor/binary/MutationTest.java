package dev.gpudoctor.binary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.testing.Gcc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Corrupt bytes may be read or refused, but never hang a reader or raise another exception. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MutationTest {
  private static final int ROUNDS = Integer.getInteger("mutations", 3000);

  @TempDir Path folder;

  private interface Reader {
    void readAll(ByteSource source) throws IOException;
  }

  @Test
  void elf() throws IOException {
    Samples.provider(folder);
    String source =
        Samples.fatbin("sm_80 compute_80", "sm_80")
            + "int a(); int cudnnGetVersion() { return a(); } int cuInit() { return 0; }";
    for (String hash : List.of("gnu", "sysv")) {
      String flags = "-Wl,-soname,libcudnn.so.9,--default-symver,-rpath,/x,--hash-style=" + hash;
      mutate(Gcc.in(folder).library("l.so", source, "-s", "libp.so.1", flags), MutationTest::elf);
    }
  }

  private static void elf(ByteSource source) throws IOException {
    ElfFile elf = ElfFile.read(source);
    Fatbin.read(elf);
    NvidiaLibrary.identify(elf, "libcudnn.so.9");
    elf.versionDefinitions();
    elf.versionNeeds();
    elf.symbolTable();
    elf.relocations();
    elf.exports("cuInit", "libcudnn.so.9");
  }

  @Test
  void pe() throws IOException {
    Path dll = Samples.dll(Samples.MINGW_64, folder);
    Gcc.cross(Samples.MINGW_64, folder).run(Samples.MINGW_64 + "-strip", dll.toString());
    mutate(
        dll,
        source -> {
          PeFile pe = PeFile.read(source);
          pe.importedNames("dep.dll");
          pe.constantReturnedBy("answer");
          pe.fileVersion();
          NvidiaLibrary.identify(pe, "cudnn64_8.dll");
        });
  }

  @Test
  void cache() throws IOException {
    mutate(Samples.cache(folder, "compat"), source -> LdSoCache.read(source, name -> true));
  }

  private static void mutate(Path file, Reader reader) throws IOException {
    byte[] original = Files.readAllBytes(file);
    // Most of a small binary is padding, where a change tests nothing.
    int[] used = IntStream.range(0, original.length).filter(i -> original[i] != 0).toArray();
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes = original.clone();
      for (int changes = 1 + random.nextInt(6); changes > 0; changes--) {
        int at = Math.min(bytes.length, used[random.nextInt(used.length)] + random.nextInt(8));
        int end = Math.min(bytes.length, at + (1 << random.nextInt(4)));
        int[] values = {0, 0x7f, 0x80, 0xff, random.nextInt(256)};
        Arrays.fill(bytes, at, end, (byte) values[random.nextInt(values.length)]);
      }
      try {
        reader.readAll(
            round % 10 == 0
                ? Samples.cut(bytes, random.nextInt(bytes.length))
                : ByteSource.of(bytes));
      } catch (MalformedBinaryException e) {
        refused++;
      }
    }
    assertThat(refused).isStrictlyBetween(0, ROUNDS);
  }
}
