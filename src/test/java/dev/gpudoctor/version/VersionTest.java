package dev.gpudoctor.version;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VersionTest {
  @Test
  void ordersAsPep440Does() {
    List<Version> ascending =
        Stream.of(
                "1.0.dev456 1.0a1 1.0a2.dev456 1.0a12 1.0b2 1.0b2.post345.dev456 1.0b2.post345"
                    .concat(" 1.0rc1 1.0 1.0.post456.dev34 1.0.post456 1.0.15 1.1.dev1 9.9 9.10")
                    .concat(" 570.26 570.124.06 1!0.1")
                    .split(" "))
            .map(Version::of)
            .toList();
    assertThat(ascending).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void keepsItsSpellingAndItsLocalPart() {
    assertThat(Version.of("570.124.06")).hasToString("570.124.06");
    assertThat(Version.of("2.5.1+cu124").local()).isEqualTo("cu124");
    assertThat(Version.of("2.5.1+cu124").withoutLocal()).hasToString("2.5.1");
    assertThat(Version.of("12")).isEqualTo(Version.of("12.0"));
  }

  @Test
  void bareBranchIsNotSurelyBelowItsOwnReleases() {
    assertThat(Version.of("525").isSurelyBelow(Version.of("525.60.13"))).isFalse();
    assertThat(Version.of("520").isSurelyBelow(Version.of("525.60.13"))).isTrue();
  }

  @Test
  void refusesOtherText() {
    assertThat(Stream.of("", "N/A", "1..2", "99999999999999").map(Version::parse))
        .containsOnlyNulls();
  }
}
