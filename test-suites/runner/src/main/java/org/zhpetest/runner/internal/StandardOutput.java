package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** The process's output. Unlike System.out, it remembers why a write failed. */
public final class StandardOutput extends PrintWriter {
  private final Stream stream;

  private static final class Stream extends FileOutputStream {
    private volatile @Nullable IOException failure;

    Stream() {
      super(FileDescriptor.out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        super.write(bytes, offset, length);
      } catch (IOException e) {
        failure = e;
        throw e;
      }
    }
  }

  public StandardOutput() {
    this(new Stream());
  }

  private StandardOutput(Stream stream) {
    super(stream, true, UTF_8);
    this.stream = stream;
  }

  /** The system's words for why {@code out} has an error, if they are known. */
  static String whyLost(PrintWriter out) {
    IOException failure = out instanceof StandardOutput own ? own.stream.failure : null;
    return failure == null ? "a write failed" : String.valueOf(failure.getMessage());
  }
}
