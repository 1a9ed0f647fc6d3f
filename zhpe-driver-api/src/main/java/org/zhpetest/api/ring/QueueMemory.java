package org.zhpetest.api.ring;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.os.Block;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.raw.ProtocolException;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;

/** The mappings of one queue, and the request that frees it once they are gone. */
final class QueueMemory implements AutoCloseable {
  private final RawDriver driver;
  private final Request<?> free;
  private final List<Memory> mappings = new ArrayList<>();
  private boolean closed;

  QueueMemory(RawDriver driver, Request<?> free) {
    this.driver = driver;
    this.free = free;
  }

  Memory map(Response.Qcm registers) {
    return map(registers.off(), registers.size());
  }

  Memory map(Response.Ring ring) {
    if (Integer.bitCount(ring.ent()) != 1 || ring.size() < (long) ring.ent() * Hw.ENTRY_BYTES) {
      throw abandon(new ProtocolException("the driver made a ring that cannot be used: " + ring));
    }
    return map(ring.off(), ring.size());
  }

  private Memory map(long offset, int size) {
    try {
      Memory memory = driver.file().mmap(offset, size);
      mappings.add(memory);
      return memory;
    } catch (ErrnoException e) {
      throw abandon(e);
    }
  }

  /** Frees the queue, and throws {@code cause} with any failure of that suppressed. */
  private RuntimeException abandon(RuntimeException cause) {
    try (this) {
      throw cause;
    }
  }

  /**
   * A ring's words, for quicker access than through {@link Memory}. An entry beyond their limit
   * must go that way: there are none if the ring is in another process, or once it is closed.
   */
  static LongBuffer wordsOf(Memory ring) {
    return ring instanceof Block block ? block.words(0) : LongBuffer.allocate(0);
  }

  /**
   * The mask cuts no slot of a ring below 2 GiB. It spares each access a check for a negative
   * index.
   */
  static int firstWord(int slot) {
    return (slot & Integer.MAX_VALUE / Hw.ENTRY_BYTES) * Hw.ENTRY_WORDS;
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      mappings.forEach(Memory::close);
      driver.call(free).orThrow();
    }
  }
}
