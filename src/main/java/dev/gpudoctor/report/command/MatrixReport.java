package dev.gpudoctor.report.command;

import dev.gpudoctor.matrix.Framework;
import dev.gpudoctor.matrix.Matrix;
import dev.gpudoctor.matrix.Release;
import dev.gpudoctor.matrix.Rows;
import dev.gpudoctor.report.Columns;
import dev.gpudoctor.report.Messages;
import dev.gpudoctor.report.ReportView;
import dev.gpudoctor.report.format.JsonReport;
import dev.gpudoctor.version.Version;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The matrix at a glance, or one framework's releases. */
public record MatrixReport(Matrix matrix, Messages words) {
  public String overview() {
    StringBuilder out =
        new StringBuilder(words.get("matrix.heading", matrix.index().version())).append("\n\n");
    Columns columns = new Columns();
    span(
        columns,
        words.get("report.layer.driver"),
        matrix.branches().stream().map(row -> Version.of(row.branch())).toList());
    span(columns, "CUDA", matrix.cudaReleases().stream().map(Rows.Cuda::release).toList());
    span(columns, "cuDNN", matrix.cudnnReleases().stream().map(Rows.Cudnn::release).toList());
    span(
        columns,
        words.get("matrix.gpus"),
        matrix.gpus().models().stream().map(Rows.GpuModel::capability).toList());
    matrix
        .frameworks()
        .forEach(
            framework ->
                span(
                    columns,
                    words.render(framework.name()),
                    framework.releases().stream().map(Release::version).toList()));
    columns.appendTo(out, "  ");
    return out.append('\n').append(words.get("matrix.valid")).append('\n').toString();
  }

  private void span(Columns columns, String name, List<Version> versions) {
    columns.add(
        name,
        versions.isEmpty()
            ? ""
            : words.get("matrix.span", Collections.min(versions), Collections.max(versions)),
        words.get("matrix.rows", versions.size()));
  }

  public String releases(Framework framework) {
    Columns columns = new Columns();
    columns.add(words.get("matrix.columns").split(","));
    for (Release row : framework.releases()) {
      Object python =
          row.pythonFrom() != null
              ? ">=" + row.pythonFrom()
              : row.python().isEmpty()
                  ? "?"
                  : row.python().get(0) + "-" + row.python().get(row.python().size() - 1);
      columns.add(
          Stream.of(
                  row.version(),
                  Objects.toString(row.flavour(), ""),
                  ReportView.lowerCase(row.os()),
                  Objects.toString(row.cuda(), "-"),
                  Objects.toString(row.cudnn(), "-"),
                  python,
                  String.join(" ", row.sass()),
                  ReportView.lowerCase(row.basis().grade()))
              .map(words::render)
              .toArray(String[]::new));
    }
    StringBuilder out = new StringBuilder();
    columns.appendTo(out, "");
    return out.toString();
  }

  public JsonReport.Fields json(List<Framework> frameworks) {
    return json ->
        JsonReport.objects(
            json,
            "frameworks",
            frameworks,
            framework ->
                out -> {
                  out.writeStringField("name", framework.name());
                  out.writeObjectField("releases", framework.releases());
                });
  }
}
