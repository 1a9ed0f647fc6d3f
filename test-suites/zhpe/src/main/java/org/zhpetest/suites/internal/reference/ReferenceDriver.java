package org.zhpetest.suites.internal.reference;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.zhpetest.api.raw.Uuid;

/** The driver's state, as far as open files share it. */
public final class ReferenceDriver {
  final List<ReferenceFile> files = new ArrayList<>();

  public ReferenceFile open() {
    ReferenceFile file = new ReferenceFile(this);
    files.add(file);
    return file;
  }

  /** zhpe_release: all who imported the file's UUID lose it, and their imports of its memory. */
  public void close(ReferenceFile file) {
    Uuid uuid = file.uuid();
    files.remove(file);
    file.release();
    if (uuid != null) {
      files.forEach(other -> other.tearDown(uuid));
    }
  }

  public boolean isImported(Uuid uuid) {
    return files.stream().anyMatch(file -> file.hasImported(uuid));
  }

  public Stream<Imported> imports() {
    return files.stream().flatMap(file -> file.imports().stream());
  }

  /** The regions that have an entry in the responder ZMMU. */
  public Stream<Registered> responderEntries() {
    return files.stream().flatMap(file -> file.regions().stream()).filter(Registered::hasOwnEntry);
  }
}
