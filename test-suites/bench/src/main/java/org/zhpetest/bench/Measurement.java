package org.zhpetest.bench;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * One workload's figures in one run.
 *
 * @param histogram the latencies, as HdrHistogram encodes them, in Base64
 */
record Measurement(
    double opsPerSecond, long commands, long nanos, long allocatedBytes, String histogram) {
  private static final int DIGITS = 3;

  static Histogram newHistogram() {
    return new Histogram(QueuePump.LONGEST_LATENCY_NANOS, DIGITS);
  }

  static Measurement of(
      double opsPerSecond, List<LoadGenerator.Burst> bursts, Histogram latencies) {
    ByteBuffer encoded = ByteBuffer.allocate(latencies.getNeededByteBufferCapacity());
    int length = latencies.encodeIntoCompressedByteBuffer(encoded);
    return new Measurement(
        opsPerSecond,
        bursts.stream().mapToLong(LoadGenerator.Burst::commands).sum(),
        bursts.stream().mapToLong(LoadGenerator.Burst::nanos).sum(),
        bursts.stream().mapToLong(LoadGenerator.Burst::allocatedBytes).sum(),
        Base64.getEncoder().encodeToString(Arrays.copyOf(encoded.array(), length)));
  }

  Histogram latencies() {
    try {
      return Histogram.decodeFromCompressedByteBuffer(
          ByteBuffer.wrap(Base64.getDecoder().decode(histogram)), 0);
    } catch (DataFormatException e) {
      throw new IllegalStateException("a run sent a damaged histogram", e);
    }
  }
}
