package dev.gpudoctor.report.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gpudoctor.analysis.Analysis;
import dev.gpudoctor.analysis.gpu.Devices;
import dev.gpudoctor.report.Columns;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.Style;
import dev.gpudoctor.report.format.JsonReport;
import dev.gpudoctor.snapshot.Gpu;
import dev.gpudoctor.snapshot.GpuUsage;
import dev.gpudoctor.snapshot.Json;
import dev.gpudoctor.text.Text;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The devices, and the table from a program's numbers to nvidia-smi's. */
public final class GpusReport {
  private final Analysis analysis;
  private final Messages words;
  private final List<Gpu> all;

  /** Null where the order is not known. */
  private final @Nullable List<Gpu> visible;

  public GpusReport(Analysis analysis, Style style) {
    this.analysis = analysis;
    this.words = style.messages();
    this.all = analysis.devices().all();
    List<Gpu> seen = analysis.driver().isRunning() ? analysis.devices().visible() : List.of();
    Integer result = analysis.driver().result();
    boolean sure =
        analysis.driver().answer() != null
            || analysis.devices().areInBusOrder()
            || List.of().equals(seen)
            || String.valueOf(variable(Devices.MASK)).matches("(GPU|MIG)-.*");
    this.visible = result != null && result != 0 ? List.of() : sure ? seen : null;
  }

  public String text() {
    if (all.isEmpty()) {
      return words.get(analysis.devices().areUnseen() ? "gpus.unknown" : "gpus.none") + "\n";
    }
    StringBuilder out =
        new StringBuilder(
                words.get("gpus.driver", analysis.driver().version(), analysis.driver().level()))
            .append('\n');
    for (int i = 0; i < all.size(); i++) {
      out.append('\n').append(words.get("gpus.title", i, all.get(i).name())).append('\n');
      details(all.get(i)).appendTo(out, "  ");
    }
    out.append('\n')
        .append(words.get("gpus.numbering", setting(Devices.MASK), setting(Devices.ORDER)))
        .append('\n');
    if (visible == null || visible.isEmpty()) {
      return out.append("  ")
          .append(words.get(visible == null ? "gpus.numbering.unknown" : "gpus.numbering.none"))
          .append('\n')
          .toString();
    }
    Columns table = new Columns();
    table.add(words.get("gpus.column.program"), "nvidia-smi", words.get("label.gpu"));
    for (int i = 0; i < visible.size(); i++) {
      int number = position(all, visible.get(i));
      table.add(
          "cuda:" + i,
          number < 0 ? "?" : String.valueOf(number),
          words.render(visible.get(i).name()));
    }
    for (int i = 0; i < all.size(); i++) {
      if (position(visible, all.get(i)) < 0) {
        table.add(words.get("gpus.hidden"), String.valueOf(i), words.render(all.get(i).name()));
      }
    }
    table.appendTo(out, "  ");
    return out.toString();
  }

  private Columns details(Gpu gpu) {
    Columns rows = new Columns();
    GpuUsage usage = analysis.snapshot().driver().usageOf(gpu);
    row(rows, "capability", gpu.capability());
    row(rows, "multiprocessors", gpu.multiprocessors());
    row(rows, "bus", gpu.busId());
    row(rows, "uuid", gpu.uuid());
    row(
        rows,
        "memory",
        usage != null && usage.freeMib() != null
            ? Text.of("gpus.memory.used", gpu.memoryMib(), usage.usedMib(), usage.freeMib())
            : gpu.memoryMib() == null ? null : gpu.memoryMib() + " MiB");
    if (usage != null) {
      row(rows, "busy", usage.busyPercent() == null ? null : usage.busyPercent() + "%");
      usage
          .users()
          .forEach(
              user ->
                  row(
                      rows,
                      "user",
                      Text.of("driver.memory.user", user.name(), user.pid(), user.usedMib())));
      usage
          .instances()
          .forEach(instance -> row(rows, "instance", instance.profile() + " " + instance.uuid()));
    }
    gpu.properties().forEach((name, value) -> row(rows, name, property(name, value)));
    return rows;
  }

  private static Object property(String name, int value) {
    return switch (name) {
      case "ecc", "integrated", "kernelTimeLimit", "managedMemory" ->
          Text.of(value == 0 ? "gpus.no" : "gpus.yes");
      case "computeMode" ->
          Text.of(
              value == 0
                  ? "gpus.mode.shared"
                  : value == 2 ? "gpus.mode.prohibited" : "gpus.mode.exclusive");
      default ->
          name.endsWith("Khz")
              ? value / 1000 + " MHz"
              : name.endsWith("Bytes")
                  ? (value >> 10) + " KiB"
                  : name.endsWith("Bits") ? value + " bit" : value;
    };
  }

  private void row(Columns rows, String label, @Nullable Object value) {
    if (value != null) {
      rows.add(
          words.bundle("gpus").getProperty("gpus.row." + label, words.render(label)),
          words.render(value));
    }
  }

  public JsonReport.Fields json(List<String> commands) {
    ObjectNode root = JsonNodeFactory.instance.objectNode();
    root.put("driver", Objects.toString(analysis.driver().version(), null));
    ArrayNode rows = root.putArray("gpus");
    for (int i = 0; i < all.size(); i++) {
      Gpu gpu = all.get(i);
      int number = visible == null ? -1 : position(visible, gpu);
      ObjectNode row =
          rows.addObject()
              .put("index", i)
              .put("cudaIndex", number < 0 ? null : Integer.valueOf(number))
              .put("visible", visible == null ? null : Boolean.valueOf(number >= 0));
      row.setAll(Json.MAPPER.<ObjectNode>valueToTree(gpu));
      Optional.ofNullable(analysis.snapshot().driver().usageOf(gpu))
          .ifPresent(usage -> row.setAll(Json.MAPPER.<ObjectNode>valueToTree(usage)));
    }
    for (JsonNode user : rows.findParents("pid")) {
      ((ObjectNode) user).put("name", words.render(user.path("name").asText()));
    }
    commands.forEach(root.putArray("commands")::add);
    return JsonReport.fieldsOf(root);
  }

  private static int position(List<Gpu> gpus, Gpu gpu) {
    return IntStream.range(0, gpus.size())
        .filter(
            i ->
                gpus.get(i).equals(gpu)
                    || (gpu.uuid() != null && gpu.uuid().equals(gpus.get(i).uuid()))
                    || (gpu.busId() != null && gpu.busId().equals(gpus.get(i).busId())))
        .findFirst()
        .orElse(-1);
  }

  private @Nullable String variable(String name) {
    return analysis.snapshot().variable(name);
  }

  private Text setting(String name) {
    return variable(name) == null
        ? Text.of("gpus.unset", name)
        : Text.literal(name + "=" + variable(name));
  }
}
