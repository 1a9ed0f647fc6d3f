package org.zhpetest.api.os;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.kenai.jffi.MemoryIO;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongUnaryOperator;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/** Memory of this JVM's process: a mapping, or a piece of the C heap. */
@API(status = API.Status.INTERNAL)
public final class Block implements Memory {
  private static final VarHandle INT =
      MethodHandles.byteBufferViewVarHandle(int[].class, LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);

  // A ByteBuffer ends at 2 GiB, so memory is seen through views of 1 GiB. Each overlaps the
  // next by a page, so that no single access straddles two.
  private static final int VIEW_SHIFT = 30;
  private static final int VIEW_BYTES = 1 << VIEW_SHIFT;

  /** From here on the C library's copy, which is chosen for the CPU, pays for its call. */
  static final int LONG_COPY_BYTES = 256 << 10;

  private final long address;
  private final long length;
  private final long extent;
  private final boolean readable;
  private final boolean writable;
  private final Set<MapFlag> flags;
  private final Backing backing;
  private final @Nullable ByteBuffer[] views;
  private final @Nullable LongBuffer[] wordViews;
  private final AtomicInteger holders = new AtomicInteger(1);
  private final AtomicBoolean closing = new AtomicBoolean();
  private volatile boolean closed;

  /**
   * The first view, cut to the length, once a block that allows every access has had one; null
   * again once it is closed. One comparison with it stands for all the checks.
   */
  private volatile @Nullable ByteBuffer shortcut;

  private Block(
      long address, long length, Set<Protection> protection, Set<MapFlag> flags, Backing backing) {
    this.address = address;
    this.length = length;
    this.extent = flags.isEmpty() ? length : wholePages(length, flags);
    this.writable = protection.contains(Protection.WRITE);
    this.readable = writable || protection.contains(Protection.READ);
    this.flags = Set.copyOf(flags);
    this.backing = backing;
    this.views = new ByteBuffer[(int) (length >>> VIEW_SHIFT) + 1];
    this.wordViews = new LongBuffer[views.length];
  }

  /** A mapping of the program's, which a simulator's DMA can reach. */
  public static Block map(
      long hint,
      long length,
      Set<Protection> protection,
      Set<MapFlag> flags,
      int descriptor,
      long offset,
      Backing backing) {
    int prot = Protection.bits(protection);
    long address = Libc.mmap(hint, length, prot, MapFlag.bits(flags), descriptor, offset);
    if (flags.contains(MapFlag.FIXED) && address != hint) {
      // Kernels before 4.17 take the flag for a hint.
      Libc.munmap(address, wholePages(length, flags));
      throw new ErrnoException(String.format("mmap at %#x", hint), Errno.EEXIST);
    }
    return LiveMemory.add(new Block(address, length, protection, flags, backing));
  }

  /** Private pages of a simulator's own, which no DMA can reach. */
  public static Block hidden(long length) {
    Set<MapFlag> flags = Set.of(MapFlag.PRIVATE, MapFlag.ANONYMOUS, MapFlag.NORESERVE);
    return map(0, length, Protection.READ_WRITE, flags, -1, 0, Backing.HIDDEN);
  }

  /** The start of a memory file, shared, which no DMA can reach. */
  public static Block hidden(int descriptor, long length) {
    Set<MapFlag> flags = Set.of(MapFlag.SHARED, MapFlag.NORESERVE);
    return map(0, length, Protection.READ_WRITE, flags, descriptor, 0, Backing.HIDDEN);
  }

  /** How much a mapping of this length takes. */
  public static long wholePages(long length, Set<MapFlag> flags) {
    long page = flags.contains(MapFlag.HUGETLB) ? HUGE_PAGE_BYTES : PAGE_BYTES;
    return (length + page - 1) & -page;
  }

  static Block allocate(long length, long alignment) {
    long address = Libc.allocateZeroed(length, alignment);
    return LiveMemory.add(
        new Block(address, length, Protection.READ_WRITE, Set.of(), Backing.ORDINARY));
  }

  @Override
  public long address() {
    return address;
  }

  @Override
  public long length() {
    return length;
  }

  /** The length in whole pages for a mapping, and the exact length on the heap. */
  public long extent() {
    return extent;
  }

  public boolean isReadable() {
    return readable;
  }

  public boolean isWritable() {
    return writable;
  }

  public boolean has(MapFlag flag) {
    return flags.contains(flag);
  }

  public Backing backing() {
    return backing;
  }

  private boolean isMapping() {
    return !flags.isEmpty();
  }

  @Override
  public byte getByte(long offset) {
    return forLoad(offset, 1).get(within(offset));
  }

  @Override
  public void putByte(long offset, byte value) {
    forStore(offset, 1).put(within(offset), value);
  }

  @Override
  public int getInt(long offset) {
    return (int) INT.get(forLoad(offset, 4), within(offset));
  }

  @Override
  public void putInt(long offset, int value) {
    INT.set(forStore(offset, 4), within(offset), value);
  }

  @Override
  public long getLong(long offset) {
    return (long) LONG.get(forLoad(offset, 8), within(offset));
  }

  @Override
  public void putLong(long offset, long value) {
    LONG.set(forStore(offset, 8), within(offset), value);
  }

  @Override
  public int getIntVolatile(long offset) {
    return (int) INT.getVolatile(forLoad(offset, 4), within(offset));
  }

  @Override
  public void putIntVolatile(long offset, int value) {
    INT.setRelease(forStore(offset, 4), within(offset), value);
    VarHandle.fullFence();
  }

  @Override
  public long getLongVolatile(long offset) {
    return (long) LONG.getVolatile(forLoad(offset, 8), within(offset));
  }

  @Override
  public void putLongVolatile(long offset, long value) {
    // Not setVolatile, which may compile to an exchange: a locked read and write of a register.
    putLongRelease(offset, value);
    VarHandle.fullFence();
  }

  @Override
  public void putLongRelease(long offset, long value) {
    LONG.setRelease(forStore(offset, 8), within(offset), value);
  }

  @Override
  public boolean compareAndSetInt(long offset, int expected, int value) {
    return INT.compareAndSet(forStore(offset, 4), within(offset), expected, value);
  }

  @Override
  public boolean compareAndSetLong(long offset, long expected, long value) {
    return LONG.compareAndSet(forStore(offset, 8), within(offset), expected, value);
  }

  @Override
  public void read(long offset, ByteBuffer into) {
    check(offset, into.remaining(), readable);
    copy(offset, into, false);
  }

  @Override
  public void write(long offset, ByteBuffer from) {
    check(offset, from.remaining(), writable);
    copy(offset, from, true);
  }

  /** The bytes themselves, up to {@code most} of them, for a holder that has checked the range. */
  public ByteBuffer slice(long offset, int most) {
    return view(offset).slice(within(offset), Math.min(most, VIEW_BYTES - within(offset)));
  }

  /** Copies the rest of {@code buffer} as a device would: unchecked, for a holder of this block. */
  public void copy(long offset, ByteBuffer buffer, boolean toBlock) {
    for (long at = offset; buffer.hasRemaining(); ) {
      int count = Math.min(buffer.remaining(), VIEW_BYTES - within(at));
      if (toBlock && count >= LONG_COPY_BYTES && buffer.isDirect()) {
        long from = MemoryIO.getInstance().getDirectBufferAddress(buffer) + buffer.position();
        Libc.C.memmove(address + at, from, count);
      } else if (toBlock) {
        view(at).put(within(at), buffer, buffer.position(), count);
      } else {
        buffer.put(buffer.position(), view(at), within(at), count);
      }
      buffer.position(buffer.position() + count);
      at += count;
    }
  }

  /** Atomically changes an aligned word of 4 or 8 bytes, unchecked, and returns the old value. */
  public long update(long offset, int bytes, LongUnaryOperator change) {
    ByteBuffer view = view(offset);
    int index = within(offset);
    long old;
    if (bytes == Long.BYTES) {
      do {
        old = (long) LONG.getVolatile(view, index);
      } while (!LONG.compareAndSet(view, index, old, change.applyAsLong(old)));
    } else {
      do {
        old = Integer.toUnsignedLong((int) INT.getVolatile(view, index));
      } while (!INT.compareAndSet(view, index, (int) old, (int) change.applyAsLong(old)));
    }
    return old;
  }

  @Override
  public void advise(long offset, long count, Advice advice) {
    check(offset, count, true);
    if (advice == Advice.DONTNEED || advice == Advice.REMOVE) {
      // The kernel rounds up to pages, and the rest of a heap page is someone else's.
      if (!isMapping() && count % PAGE_BYTES != 0) {
        throw new IllegalArgumentException("heap memory can only be discarded in whole pages");
      }
      if ((address + offset) % PAGE_BYTES == 0) {
        LiveMemory.announceUnmap(this, offset, count);
        // A device's target locks what is registered, and Linux discards no locked page.
        if (!backing.equals(Backing.HIDDEN)) {
          Libc.C.munlock(address + offset, count);
        }
      }
    }
    Libc.check(Libc.C.madvise(address + offset, count, advice.number()), "madvise " + advice);
  }

  @Override
  public void flush(long offset, long count) {
    check(offset, count, readable);
    backing.flush(this, offset, count);
  }

  @Override
  public void commit(long offset, long count) {
    check(offset, count, readable);
    backing.commit(this, offset, count);
  }

  @Override
  public void invalidate(long offset, long count) {
    check(offset, count, readable);
    backing.invalidate(this, offset, count);
  }

  @Override
  public void close() {
    if (!closing.compareAndSet(false, true)) {
      return;
    }
    if (isMapping()) {
      LiveMemory.announceUnmap(this, 0, extent);
    }
    synchronized (this) {
      closed = true;
      shortcut = null;
      for (LongBuffer words : wordViews) {
        if (words != null) {
          words.limit(0);
        }
      }
    }
    LiveMemory.remove(this);
    release();
    backing.unmapped();
  }

  /** Whether its unmapping has begun. A listener that was told would miss what is pinned later. */
  public boolean isClosing() {
    return closing.get();
  }

  boolean retain() {
    return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) != 0;
  }

  /** Ends a {@link LiveMemory#retain}. The last holder of a closed block gives its pages back. */
  public void release() {
    if (holders.decrementAndGet() != 0) {
      return;
    }
    if (isMapping()) {
      Libc.munmap(address, extent);
    } else {
      Libc.C.free(address);
    }
  }

  /** Checks an access of up to a page, and gives the view that has it at {@link #within}. */
  public ByteBuffer forLoad(long offset, int bytes) {
    return forAccess(offset, bytes, readable);
  }

  private ByteBuffer forStore(long offset, int bytes) {
    return forAccess(offset, bytes, writable);
  }

  /**
   * The view that has {@code offset} at {@link #wordWithin}, which the caller may keep. It is empty
   * unless every access is allowed, and closing empties it, so its own bounds are all the checks.
   */
  public LongBuffer words(long offset) {
    LongBuffer words = wordViews[(int) (offset >>> VIEW_SHIFT)];
    return words != null ? words : openWords(offset & -VIEW_BYTES);
  }

  private synchronized LongBuffer openWords(long start) {
    int index = (int) (start >>> VIEW_SHIFT);
    LongBuffer words = wordViews[index];
    if (words == null) {
      ByteBuffer view = view(start);
      int bytes = closed || !writable ? 0 : (int) Math.min(length - start, view.capacity());
      words = view.slice(0, bytes).order(LITTLE_ENDIAN).asLongBuffer();
      VarHandle.releaseFence();
      wordViews[index] = words;
    }
    return words;
  }

  private ByteBuffer forAccess(long offset, int bytes, boolean allowed) {
    ByteBuffer view = shortcut;
    if (view != null && offset >= 0 && offset <= view.limit() - bytes) {
      return view;
    }
    check(offset, bytes, allowed);
    if (view == null && writable) {
      openShortcut();
    }
    return view(offset);
  }

  private synchronized void openShortcut() {
    if (!closed) {
      shortcut = view(0).slice(0, (int) Math.min(length, VIEW_BYTES)).order(LITTLE_ENDIAN);
    }
  }

  private void check(long offset, long bytes, boolean allowed) {
    if (closed || !allowed) {
      throw new IllegalStateException(
          this + (closed ? " is closed" : " is protected against this access"));
    }
    Objects.checkFromIndexSize(offset, bytes, length);
  }

  private ByteBuffer view(long offset) {
    int index = (int) (offset >>> VIEW_SHIFT);
    ByteBuffer view = views[index];
    if (view == null) {
      long start = (long) index << VIEW_SHIFT;
      int capacity = (int) Math.min(extent - start, VIEW_BYTES + PAGE_BYTES);
      view = MemoryIO.getInstance().newDirectByteBuffer(address + start, capacity);
      view.order(LITTLE_ENDIAN);
      VarHandle.releaseFence();
      views[index] = view;
    }
    return view;
  }

  public static int within(long offset) {
    return (int) offset & (VIEW_BYTES - 1);
  }

  public static int wordWithin(long offset) {
    return within(offset) / Long.BYTES;
  }

  @Override
  public String toString() {
    return String.format("memory at %#x of %d bytes", address, length);
  }
}
