package org.zhpetest.runner.goals;

import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import jnr.ffi.LibraryLoader;
import jnr.ffi.annotations.Out;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.NativeMemory;
import org.zhpetest.harness.ByteSources;
import org.zhpetest.harness.Bytes;
import org.zhpetest.runner.goals.Row.Unit;

/** The harness's sha256 beside OpenSSL's, which is called on the very same pages. */
record HashRows(Method method) {
  private static final long BYTES = 512 << 20;
  private static final String WHAT = "sha256 of 512 MiB";
  private static final Goal GOAL = Goal.atLeast(0.95);

  public interface Crypto {
    long SHA256(long address, long length, @Out byte[] digest);
  }

  List<Row> sha256() {
    Crypto openssl;
    try {
      openssl = LibraryLoader.create(Crypto.class).failImmediately().load("libcrypto.so.3");
    } catch (UnsatisfiedLinkError e) {
      return List.of(Row.notRun(WHAT, "OpenSSL: needs libcrypto.so.3", GOAL));
    }
    try (Memory memory = NativeMemory.map(BYTES)) {
      new ByteSources.Noise(1, BYTES, false).copyTo(memory, 0);
      Set<String> digests = new HashSet<>();
      Runnable ours = () -> digests.add(Bytes.of(memory).sha256());
      Runnable theirs =
          () -> {
            byte[] digest = new byte[32];
            openssl.SHA256(memory.address(), BYTES, digest);
            digests.add(HexFormat.of().formatHex(digest));
          };
      Method.Pair pair =
          method.compare(Method.bytesPerSecond(BYTES, ours), Method.bytesPerSecond(BYTES, theirs));
      long before = Meters.allocatedBytes();
      ours.run();
      double share = (double) (Meters.allocatedBytes() - before) / BYTES;
      if (digests.size() != 1) {
        throw new IllegalStateException("the digests differ: " + digests);
      }
      return List.of(
          Row.compared(WHAT, Unit.BYTES_PER_SECOND, "OpenSSL", pair, GOAL),
          Row.single(
              "heap that it takes, of those bytes",
              Unit.PERCENT,
              share,
              new Goal("under 1%", value -> value < 0.01)));
    }
  }
}
