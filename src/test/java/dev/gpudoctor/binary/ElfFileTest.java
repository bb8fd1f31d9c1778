package dev.gpudoctor.binary;

import static dev.gpudoctor.binary.Samples.cut;
import static dev.gpudoctor.binary.Samples.elf;
import static dev.gpudoctor.binary.Samples.faultOf;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.binary.MalformedBinaryException.Kind;
import dev.gpudoctor.testing.Gcc;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ElfFileTest {
  private static final String USER =
      """
      extern int table[], a(void), b(void), optional(void) __attribute__((weak));
      int use(void) { return a() + b() + optional() + table[0]; }
      """;

  @TempDir Path folder;

  @Test
  void readsWhatTheLoaderSearchesBy() throws IOException {
    ElfFile provider = elf(Samples.provider(folder, "-Wl,--disable-new-dtags,-rpath,/old"));
    String flags = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/库:/b,-z,nodefaultlib";
    ElfFile user = elf(Gcc.in(folder).library("libu.so", USER, "libp.so.1", flags));

    assertThat(provider.soname()).isEqualTo("libp.so.1");
    assertThat(provider.rpath()).isEqualTo("/old");
    assertThat(provider.runpath()).isNull();
    assertThat(provider.noDefaultLib()).isFalse();
    assertThat(user.soname()).isNull();
    assertThat(user.needed()).startsWith("libp.so.1");
    assertThat(user.runpath()).isEqualTo("$ORIGIN/库:/b");
    assertThat(user.noDefaultLib()).isTrue();
    assertThat(user.isSharedObject()).isTrue();
    assertThat(user.interpreter()).isNull();
  }

  @Test
  void aPositionIndependentProgramIsNoSharedObject() throws IOException {
    ElfFile program = elf(Gcc.in(folder).program("p", "int main(){}", "-fPIE", "-pie"));

    assertThat(program.isSharedObject()).isFalse();
    assertThat(program.interpreter()).contains("/ld-");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gnu", "sysv"})
  void bindsSymbolsByVersion(String hash) throws IOException {
    ElfFile provider = elf(Samples.provider(folder, "-Wl,--hash-style=" + hash));

    assertThat(provider.versionDefinitions()).containsExactly("libp.so.1", "V1", "V2");
    assertThat(provider.exports("a", "V1")).isTrue();
    assertThat(provider.exports("a", "V2")).isFalse();
    assertThat(provider.exports("a", null)).isTrue();
    assertThat(provider.exports("c", "V1")).isTrue();
    assertThat(provider.constantReturnedBy("c")).hasValue(6);
    assertThat(provider.exports("plain", "V2")).isTrue();
    assertThat(provider.exports("absent", null)).isFalse();
    assertThat(provider.exports("__cxa_finalize", null)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"gnu,default", "sysv,default", "gnu,hidden"})
  void listsTheImportsThatMustBind(String hash, String visibility) throws IOException {
    Samples.provider(folder);
    String[] flags = {"libp.so.1", "-Wl,--hash-style=" + hash, "-fvisibility=" + visibility};
    ElfFile user = elf(Gcc.in(folder).library("libu.so", USER, flags));

    assertThat(user.versionNeeds().get("libp.so.1")).containsExactlyInAnyOrder("V1", "V2");
    SymbolTable table = user.symbolTable();
    SymbolTable provider = elf(folder.resolve("libp.so.1")).symbolTable();
    List<String> strong = new ArrayList<>();
    for (int i = 0; i < table.importCount(); i++) {
      if ("libp.so.1".equals(table.fileOf(i))) {
        strong.add(user.symbolName(table.symbolOf(i)));
        assertThat(provider.serves(table, i)).isTrue();
        assertThat(table.serves(table, i)).isFalse();
      }
    }
    assertThat(strong).containsExactlyInAnyOrder("a", "b", "table");
  }

  @Test
  void namesEachKindOfDamage() throws IOException {
    byte[] whole = Files.readAllBytes(Samples.provider(folder));

    assertThat(faultOf(() -> ElfFile.read(cut(whole, 0)))).isEqualTo(Kind.EMPTY);
    assertThat(faultOf(() -> ElfFile.read(cut(whole, 63)))).isEqualTo(Kind.TOO_SHORT);
    assertThat(faultOf(() -> ElfFile.read(cut(whole, 100)))).isEqualTo(Kind.TRUNCATED);
    assertThat(faultOf(() -> ElfFile.read(cut(whole, 3000)))).isEqualTo(Kind.TRUNCATED);
    assertThat(faultOf(() -> ElfFile.read(cut(new byte[0], 64)))).isEqualTo(Kind.WRONG_FORMAT);
  }

  @Test
  void lostSectionHeadersAreNoDamage() throws IOException {
    byte[] whole = Files.readAllBytes(Samples.provider(folder));

    ElfFile file = ElfFile.read(cut(whole, (int) Samples.fields(whole).getLong(40)));

    assertThat(file.exports("a", "V1")).isTrue();
    assertThat(Fatbin.read(file)).isNull();
  }

  @ParameterizedTest
  @CsvSource({"1,1,3,0,32,3", "2,1,183,0,64,183", "2,2,0,22,64,22"})
  void opensFilesOfOtherMachines(int elfClass, int order, int low, int high, int bits, int machine)
      throws IOException {
    byte[] bytes = Files.readAllBytes(Samples.provider(folder));
    Samples.fields(bytes)
        .put(4, (byte) elfClass)
        .put(5, (byte) order)
        .put(18, (byte) low)
        .put(19, (byte) high);

    ElfFile file = ElfFile.read(ByteSource.of(bytes));

    assertThat(file.bits()).isEqualTo(bits);
    assertThat(file.machine()).isEqualTo(machine);
  }

  @Test
  void readsSegmentsBeyondFourGibibytes() throws IOException {
    long shift = 5L << 30;
    byte[] bytes = Files.readAllBytes(Samples.provider(folder));
    ByteBuffer fields = Samples.fields(bytes);
    for (int i = 0; i < fields.getShort(56); i++) {
      int offsetField = 64 + 56 * i + 8;
      fields.putLong(offsetField, fields.getLong(offsetField) + shift);
    }
    Path big = folder.resolve("big");
    try (FileChannel channel = FileChannel.open(big, CREATE_NEW, SPARSE, READ, WRITE)) {
      channel.write(ByteBuffer.wrap(bytes), 0);
      channel.write(ByteBuffer.wrap(bytes), shift);

      assertThat(ElfFile.read(ByteSource.of(channel)).constantReturnedBy("b")).hasValue(2);
    }
  }
}
