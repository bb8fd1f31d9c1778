package dev.gpudoctor.analysis.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.testing.LinuxSystem;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceMaskTest {
  private static final List<Gpu> GPUS =
      IntStream.range(0, 4)
          .mapToObj(i -> new Gpu("" + i, null, LinuxSystem.uuid(i), null, null, null, false))
          .toList();

  /** The answers are those of driver 580 on one H100, recorded by lab/gpu/masks.py. */
  @Test
  void agreesWithTheRealDriver() throws IOException {
    List<JsonNode> answers =
        Json.MAPPER
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(getClass().getResourceAsStream("/masks.jsonl"))
            .readAll();
    assertThat(answers).hasSizeGreaterThan(200);
    assertThat(
            answers.stream()
                .filter(
                    answer ->
                        DeviceMask.apply(answer.path("mask").asText(), GPUS.subList(0, 1)).size()
                            != answer.path("gpus").asInt()))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"2,0,3|203", "0,2,-1,1|02", "1,9,0|1", "GPU-3a,GPU-1|20", "1,1|''"})
  void theListIsTheNewOrder(String mask, String order) {
    assertThat(DeviceMask.apply(mask, GPUS).stream().map(Gpu::name).collect(Collectors.joining()))
        .isEqualTo(order);
  }
}
