package org.zhpetest.bench;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.zhpetest.bench.LoadGenerator.Burst;

/**
 * One workload's figures in one run.
 *
 * @param histogram the latencies, as HdrHistogram encodes them
 */
@SuppressWarnings(
    "ArrayRecordComponent") // No two are compared, and a ByteBuffer is not Serializable.
record Measurement(
    double opsPerSecond,
    double yardstick,
    long roundTripNanos,
    long commands,
    long nanos,
    long allocatedBytes,
    byte[] histogram)
    implements RunEvent {
  private static final int DIGITS = 3;

  static Histogram newHistogram() {
    return new Histogram(Pump.LONGEST_LATENCY_NANOS, DIGITS);
  }

  static Measurement of(
      double opsPerSecond,
      double yardstick,
      long roundTripNanos,
      List<Burst> bursts,
      Histogram latencies) {
    ByteBuffer encoded = ByteBuffer.allocate(latencies.getNeededByteBufferCapacity());
    int length = latencies.encodeIntoByteBuffer(encoded);
    return new Measurement(
        opsPerSecond,
        yardstick,
        roundTripNanos,
        bursts.stream().mapToLong(Burst::commands).sum(),
        bursts.stream().mapToLong(Burst::nanos).sum(),
        bursts.stream().mapToLong(Burst::allocatedBytes).sum(),
        Arrays.copyOf(encoded.array(), length));
  }

  Histogram latencies() {
    return Histogram.decodeFromByteBuffer(ByteBuffer.wrap(histogram), 0);
  }
}
