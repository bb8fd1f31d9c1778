package dev.gpudoctor.binary;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/** Prints what the PE reader makes of each DLL named, and its median time once warm. */
final class PeBenchmark {
  private static final int RUNS = 101;

  private PeBenchmark() {}

  public static void main(String[] files) throws IOException {
    for (String name : files) {
      Path file = Path.of(name);
      long[] nanos = new long[RUNS];
      String read = "";
      for (int i = 0; i < RUNS; i++) {
        long start = System.nanoTime();
        try (ByteSource source = ByteSource.of(FileChannel.open(file))) {
          PeFile pe = PeFile.read(source);
          read =
              NvidiaLibrary.identify(pe, name)
                  + " "
                  + pe.fileVersion()
                  + " "
                  + pe.imports()
                  + pe.delayImports();
        }
        nanos[i] = System.nanoTime() - start;
      }
      Arrays.sort(nanos);
      System.out.printf(
          Locale.ROOT,
          "%s %d MiB %.2f ms %s%n",
          file.getFileName(),
          Files.size(file) >> 20,
          nanos[RUNS / 2] / 1e6,
          read);
    }
  }
}
