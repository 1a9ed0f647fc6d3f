package org.zhpetest.suites.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.zhpetest.api.os.DeviceFile;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;

/** A device file that takes its mappings with it when it closes, so that the driver releases it. */
final class MappingFile implements DeviceFile {
  private final DeviceFile file;
  private final List<Memory> mappings = new ArrayList<>();

  MappingFile(DeviceFile file) {
    this.file = file;
  }

  @Override
  public int write(byte[] bytes) {
    return file.write(bytes);
  }

  @Override
  public int read(byte[] into) {
    return file.read(into);
  }

  @Override
  public Memory mmap(long offset, long length, Set<Protection> protection, Set<MapFlag> flags) {
    Memory mapping = file.mmap(offset, length, protection, flags);
    mappings.add(mapping);
    return mapping;
  }

  @Override
  public int poll(int events, Duration timeout) {
    return file.poll(events, timeout);
  }

  @Override
  public void close() {
    file.close();
    mappings.forEach(Memory::close);
  }
}
