package org.zhpetest.api.os;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apiguardian.api.API;

/** The driver in this machine's kernel. */
@API(status = API.Status.INTERNAL)
public record LinuxHost(Path device, Path module) implements Host {
  public static final Path DEVICE = Path.of("/dev/zhpe");
  public static final Path MODULE = Path.of("/sys/module/zhpe");
  public static final String BUILD_NOTE = "notes/.note.gnu.build-id";

  @Override
  public DeviceFile open() {
    return new LinuxFile(device, Libc.O_RDWR);
  }

  @Override
  public DeviceFile openNonBlocking() {
    return new LinuxFile(device, Libc.O_RDWR | Libc.O_NONBLOCK);
  }

  @Override
  public DeviceFile openPoll(int vector) {
    return new LinuxFile(Path.of(device + "_poll_" + vector), Libc.O_RDWR);
  }

  @Override
  public ModuleParameters parameters() {
    Path folder = module.resolve("parameters");
    Map<String, String> values = new HashMap<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        values.put(String.valueOf(file.getFileName()), Files.readString(file).strip());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the zhpe module's parameters in " + folder, e);
    }
    return new ModuleParameters(values);
  }
}
