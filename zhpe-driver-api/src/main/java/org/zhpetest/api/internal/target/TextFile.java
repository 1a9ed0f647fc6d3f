package org.zhpetest.api.internal.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the text files that users write. */
public final class TextFile {
  /** The limit for lists and settings. */
  public static final int SHORT_MIB = 1;

  /** The limit for what a program wrote: recordings, results, topologies. */
  private static final int LONG_MIB = 64;

  private static final Pattern FORMAT = Pattern.compile("(?i)format(?:\\s*[=:]\\s*|\\s+)(.*)");

  private TextFile() {}

  public static List<String> lines(String what, Path file) {
    return lines(what, file, LONG_MIB);
  }

  /**
   * The lines of a file in UTF-8, or in UTF-16 with a byte-order mark, with any line ending. The
   * no-break spaces of text from a web page become plain ones.
   */
  public static List<String> lines(String what, Path file, int mostMib) {
    if (checkedSize(what, file) > (long) mostMib << 20) {
      throw new BadInputException(what + " " + file + " is larger than " + mostMib + " MiB");
    }
    return withinHeap(what, file, () -> read(what, file));
  }

  private static List<String> read(String what, Path file) {
    try (InputStream bytes = new BufferedInputStream(Files.newInputStream(file))) {
      bytes.mark(2);
      int mark = bytes.read() << 8 | bytes.read();
      bytes.reset();
      boolean wide = mark == 0xfffe || mark == 0xfeff;
      BufferedReader text =
          new BufferedReader(new InputStreamReader(bytes, wide ? StandardCharsets.UTF_16 : UTF_8));
      List<String> lines = new ArrayList<>();
      for (String line = text.readLine(); line != null; line = text.readLine()) {
        if (line.indexOf(0) >= 0) {
          throw new BadInputException(
              what
                  + " "
                  + file
                  + " is not a text file: line "
                  + (lines.size() + 1)
                  + " holds a NUL; save it as UTF-8");
        }
        // Files that were joined have a mark at each seam.
        lines.add(line.replace("\ufeff", "").replace('\u00a0', ' '));
      }
      return Collections.unmodifiableList(lines);
    } catch (IOException e) {
      throw new BadInputException(what + " " + file + " cannot be read: " + e.getMessage());
    }
  }

  /**
   * Runs the reader of a file, and refuses the file if what that builds does not fit in the heap.
   * The size of the file cannot tell: a line of five bytes may become 300.
   */
  public static <T> T withinHeap(String what, Path file, Supplier<T> reader) {
    long heap = Runtime.getRuntime().maxMemory();
    try {
      // This is held back for the work that follows the reading.
      byte[] reserve =
          new byte[(int) Math.min(Math.min(heap / 8, LONG_MIB << 20), 8 * checkedSize(what, file))];
      try {
        return reader.get();
      } finally {
        Reference.reachabilityFence(reserve);
      }
    } catch (OutOfMemoryError full) {
      throw new BadInputException(
          what
              + " "
              + file
              + " is too large for a heap of "
              + (heap >> 20)
              + " MiB; give Java more, as with ZHPE_TEST_JAVA_OPTS=-Xmx"
              + 4 * (heap >> 20)
              + "m");
    }
  }

  /** Whether the line states the file's format. Any but format 1 is refused. */
  public static boolean statesFormat(String place, String line) {
    Matcher format = FORMAT.matcher(line);
    if (format.matches() && !format.group(1).matches("1|\"1\"|'1'")) {
      throw new BadInputException(
          place + ": this release reads format 1, not '" + format.group(1) + "'");
    }
    return format.matches();
  }

  /** The size of a regular file, after making sure that it can be read. */
  public static long checkedSize(String what, Path file) {
    // Opening a named pipe would wait for a writer.
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new BadInputException(what + " " + file + " is not a regular file");
    }
    try (FileChannel channel = FileChannel.open(file)) {
      channel.read(ByteBuffer.allocate(1));
      return channel.size();
    } catch (NoSuchFileException e) {
      throw new BadInputException(what + " " + file + " does not exist");
    } catch (AccessDeniedException e) {
      throw new BadInputException(what + " " + file + " cannot be read: permission denied");
    } catch (IOException e) {
      throw new BadInputException(what + " " + file + " cannot be read: " + e.getMessage());
    }
  }
}
