package org.zhpetest.api.internal.target;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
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
    try {
      byte[] bytes = Files.readAllBytes(file);
      boolean wide =
          bytes.length >= 2
              && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
      String text = new String(bytes, wide ? StandardCharsets.UTF_16 : UTF_8);
      if (text.indexOf(0) >= 0) {
        throw new BadInputException(
            what
                + " "
                + file
                + " is not a text file: line "
                + text.substring(0, text.indexOf(0) + 1).lines().count()
                + " holds a NUL; save it as UTF-8");
      }
      // Files that were joined have a mark at each seam.
      return text.replace("\ufeff", "").replace('\u00a0', ' ').lines().toList();
    } catch (IOException e) {
      throw new BadInputException(what + " " + file + " cannot be read: " + e.getMessage());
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
