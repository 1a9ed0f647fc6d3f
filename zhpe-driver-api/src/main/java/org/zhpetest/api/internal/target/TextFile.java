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

/** Reads the text files that users write. */
public final class TextFile {
  private static final long MAX_BYTES = 64 << 20;

  private TextFile() {}

  /** The lines of a file in UTF-8, or in UTF-16 with a byte-order mark, with any line ending. */
  public static List<String> lines(String what, Path file) {
    if (checkedSize(what, file) > MAX_BYTES) {
      throw new BadInputException(what + " " + file + " is larger than 64 MiB");
    }
    try {
      byte[] bytes = Files.readAllBytes(file);
      boolean wide =
          bytes.length >= 2
              && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
      String text = new String(bytes, wide ? StandardCharsets.UTF_16 : UTF_8);
      if (text.indexOf(0) >= 0) {
        throw new BadInputException(what + " " + file + " is not a text file");
      }
      return text.replaceFirst("^\\x{FEFF}", "").lines().toList();
    } catch (IOException e) {
      throw new BadInputException(what + " " + file + " cannot be read: " + e.getMessage());
    }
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
