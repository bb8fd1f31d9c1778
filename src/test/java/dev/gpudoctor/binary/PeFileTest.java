package dev.gpudoctor.binary;

import static dev.gpudoctor.binary.Samples.MINGW_64;
import static dev.gpudoctor.binary.Samples.cut;
import static dev.gpudoctor.binary.Samples.faultOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpudoctor.binary.MalformedBinaryException.Kind;
import dev.gpudoctor.testing.Gcc;
import dev.gpudoctor.version.Version;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({MINGW_64 + ",0x8664,64", "i686-w64-mingw32,0x14c,32"})
  void readsImportsExportsAndVersion(String target, int machine, int bits) throws IOException {
    PeFile dll = PeFile.read(Samples.source(Samples.dll(target, folder)));

    assertThat(dll.machine()).isEqualTo(machine);
    assertThat(dll.bits()).isEqualTo(bits);
    assertThat(dll.imports()).contains("dep.dll", "KERNEL32.dll").doesNotContain("late.dll");
    assertThat(dll.importedNames("DEP.DLL")).containsExactly("one");
    assertThat(dll.exportName()).isEqualTo("own.dll");
    assertThat(dll.exports("answer")).isTrue();
    assertThat(dll.exports("moved")).isTrue();
    assertThat(dll.exports("sum")).isTrue();
    assertThat(dll.exports("one")).isFalse();
    assertThat(dll.fileVersion()).isEqualTo(Version.of("6.14.11.12040"));
  }

  @Test
  void readsConstantsOnlyFromItsOwnCode() throws IOException {
    PeFile dll = PeFile.read(Samples.source(Samples.dll(MINGW_64, folder)));

    assertThat(dll.constantReturnedBy("answer")).hasValue(42);
    assertThat(dll.constantReturnedBy("sum")).isEmpty();
    assertThat(dll.constantReturnedBy("moved")).isEmpty();
  }

  @Test
  void readsDelayedImports() throws IOException {
    Path file = Samples.dll(MINGW_64, folder);
    byte[] bytes = Files.readAllBytes(file);
    // GNU ld writes the descriptor but, unlike Microsoft's linker, no directory entry for it.
    String symbols = Gcc.cross(MINGW_64, folder).run(MINGW_64 + "-nm", file.toString());
    String line =
        symbols
            .lines()
            .filter(l -> l.contains("DELAY_IMPORT_DESCRIPTOR"))
            .findFirst()
            .orElseThrow();
    ByteBuffer fields = Samples.fields(bytes);
    int optional = fields.getInt(60) + 24;
    int address = (int) (Long.parseLong(line.split(" ")[0], 16) - fields.getLong(optional + 24));
    fields.putInt(optional + 112 + 8 * PeHeaders.DELAY_IMPORTS, address);
    int offset = (int) new PeHeaders(ByteSource.of(bytes)).addresses.offsetOf(address);
    fields.putLong(offset + 32, 0);

    PeFile dll = PeFile.read(ByteSource.of(bytes));

    assertThat(dll.delayImports()).containsExactly("late.dll");
    assertThat(dll.importedNames("late.dll")).containsExactly("three");
  }

  @Test
  void aPlainProgramHasNoNameOrVersion() throws IOException {
    Path file = Gcc.cross(MINGW_64, folder).program("p.exe", "int main(){}");

    PeFile program = PeFile.read(Samples.source(file));

    assertThat(program.exportName()).isNull();
    assertThat(program.exports("main")).isFalse();
    assertThat(program.fileVersion()).isNull();
    assertThat(program.delayImports()).isEmpty();
  }

  @Test
  void namesEachKindOfDamage() throws IOException {
    byte[] whole = Files.readAllBytes(Samples.dll(MINGW_64, folder));

    assertThat(faultOf(() -> PeFile.read(cut(whole, 0)))).isEqualTo(Kind.EMPTY);
    assertThat(faultOf(() -> PeFile.read(cut(whole, 20)))).isEqualTo(Kind.TOO_SHORT);
    assertThat(faultOf(() -> PeFile.read(cut(whole, 3000)))).isEqualTo(Kind.TRUNCATED);
    assertThat(faultOf(() -> PeFile.read(cut(new byte[0], 99)))).isEqualTo(Kind.WRONG_FORMAT);
  }
}
