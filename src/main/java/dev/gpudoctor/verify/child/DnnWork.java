package dev.gpudoctor.verify.child;

import java.util.List;
import java.util.Map;

/** Layer 5: a convolution, through the calls that cuDNN 7, 8 and 9 have in common. */
final class DnnWork {
  private static final int IMAGES = 2;
  private static final int CHANNELS = 4;
  private static final int SIDE = 16;
  private static final int FILTERS = 8;
  private static final int TAPS = 3;
  private static final int OUT_SIDE = SIDE - TAPS + 1;
  private static final int OUTPUTS = IMAGES * FILTERS * OUT_SIDE * OUT_SIDE;

  private static final int NCHW = 0;
  private static final int FLOAT = 0;
  private static final int CROSS_CORRELATION = 1;

  /** The one algorithm that needs no workspace. */
  private static final int IMPLICIT_GEMM = 0;

  private final Context gpu;
  private final Api dnn;
  private final float[] image = Context.sample(IMAGES * CHANNELS * SIDE * SIDE, 6);
  private final float[] weights = Context.sample(FILTERS * CHANNELS * TAPS * TAPS, 7);

  DnnWork(Context gpu, List<String> files) {
    this.gpu = gpu;
    this.dnn = Api.load(files, (api, code) -> api.text("cudnnGetErrorString", code));
  }

  Map<String, Object> run() {
    int version = dnn.attempt("cudnnGetVersion");
    int major = version / (version < 10_000 ? 1000 : 10_000);
    if (major < 7 || major > 9) {
      throw StepEnded.skipped("cudnn-major");
    }
    long handle = dnn.get("cudnnCreate");
    long filter = dnn.get("cudnnCreateFilterDescriptor");
    dnn.call("cudnnSetFilter4dDescriptor", filter, FLOAT, NCHW, FILTERS, CHANNELS, TAPS, TAPS);
    long convolution = dnn.get("cudnnCreateConvolutionDescriptor");
    dnn.call(
        "cudnnSetConvolution2dDescriptor", convolution, 0, 0, 1, 1, 1, 1, CROSS_CORRELATION, FLOAT);
    long output = gpu.upload(new float[OUTPUTS]);
    dnn.call(
        "cudnnConvolutionForward",
        handle,
        new float[] {1},
        tensor(CHANNELS, SIDE),
        gpu.upload(image),
        filter,
        gpu.upload(weights),
        convolution,
        IMPLICIT_GEMM,
        null,
        0L,
        new float[] {0},
        tensor(FILTERS, OUT_SIDE),
        output);
    gpu.synchronize();
    float[] found = gpu.download(output, OUTPUTS);
    for (int i = 0; i < OUTPUTS; i++) {
      StepEnded.expect(i, found[i], entry(i));
    }
    dnn.call("cudnnDestroy", handle);
    return Map.of("cudnnVersion", version);
  }

  private long tensor(int channels, int side) {
    long tensor = dnn.get("cudnnCreateTensorDescriptor");
    dnn.call("cudnnSetTensor4dDescriptor", tensor, NCHW, FLOAT, IMAGES, channels, side, side);
    return tensor;
  }

  private double entry(int index) {
    int x = index % OUT_SIDE;
    int y = index / OUT_SIDE % OUT_SIDE;
    int plane = index / (OUT_SIDE * OUT_SIDE);
    int perFilter = CHANNELS * TAPS * TAPS;
    double sum = 0;
    for (int tap = 0; tap < perFilter; tap++) {
      int channel = plane / FILTERS * CHANNELS + tap / (TAPS * TAPS);
      sum +=
          image[(channel * SIDE + y + tap / TAPS % TAPS) * SIDE + x + tap % TAPS]
              * weights[plane % FILTERS * perFilter + tap];
    }
    return sum;
  }
}
