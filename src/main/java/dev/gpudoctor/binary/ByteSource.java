package dev.gpudoctor.binary;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/** A file read by position: GPU libraries run to gigabytes, of which we need a few pages. */
public interface ByteSource extends Closeable {
  long size();

  /** Little-endian; shorter than asked at end of file. */
  ByteBuffer read(long offset, int length) throws IOException;

  /** Closing the source closes the channel. */
  static ByteSource of(FileChannel channel) throws IOException {
    long size = channel.size();
    return new ByteSource() {
      @Override
      public long size() {
        return size;
      }

      @Override
      public ByteBuffer read(long offset, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(available(size, offset, length));
        int count = 1;
        while (count > 0 && buffer.hasRemaining()) {
          count = channel.read(buffer, offset + buffer.position());
        }
        return buffer.flip().order(ByteOrder.LITTLE_ENDIAN);
      }

      @Override
      public void close() throws IOException {
        channel.close();
      }
    };
  }

  static ByteSource of(byte[] bytes) {
    return new ByteSource() {
      @Override
      public long size() {
        return bytes.length;
      }

      @Override
      public ByteBuffer read(long offset, int length) {
        int count = available(bytes.length, offset, length);
        return ByteBuffer.wrap(bytes, count == 0 ? 0 : (int) offset, count)
            .slice()
            .order(ByteOrder.LITTLE_ENDIAN);
      }

      @Override
      public void close() {}
    };
  }

  private static int available(long size, long offset, int length) {
    return offset < 0 ? 0 : (int) Math.max(0, Math.min(length, size - offset));
  }
}
