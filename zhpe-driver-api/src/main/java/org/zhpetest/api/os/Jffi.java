package org.zhpetest.api.os;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.security.CodeSource;
import java.util.Optional;
import java.util.Properties;
import org.apiguardian.api.API;

/**
 * Tells jffi, which JNR-FFI stands on, where to get its own native library. That one cannot be a
 * memory file: the JVM loads only real paths, and nothing can call C before it is loaded. Left to
 * itself, jffi unpacks it into {@code java.io.tmpdir} or else the working folder.
 */
@API(status = API.Status.INTERNAL)
public final class Jffi {
  private Jffi() {}

  /** Call it before the first use of JNR-FFI. Properties that the user has set stay. */
  public static void configure() {
    Properties properties = System.getProperties();
    // Otherwise jffi uses sun.misc.Unsafe, which Java 25 warns about.
    properties.putIfAbsent("jffi.unsafe.disabled", "true");
    Optional<File> unpacked =
        besideTheJar("jni")
            .filter(folder -> new File(folder, "x86_64-Linux/libjffi-1.2.so").canExecute());
    if (unpacked.isPresent()) {
      properties.putIfAbsent("jffi.boot.library.path", unpacked.get().toString());
    } else if (!canHoldCode(System.getProperty("java.io.tmpdir")) && canHoldCode("/dev/shm")) {
      properties.putIfAbsent("jffi.extract.dir", "/dev/shm");
    }
  }

  /** The archive has the library unpacked beside the jar. */
  private static Optional<File> besideTheJar(String name) {
    CodeSource jar = Jffi.class.getProtectionDomain().getCodeSource();
    if (jar == null || jar.getLocation() == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(new File(new File(jar.getLocation().toURI()).getParentFile(), name));
    } catch (URISyntaxException | IllegalArgumentException notAFile) {
      return Optional.empty();
    }
  }

  /** On a noexec file system no file counts as executable, whatever its mode. */
  private static boolean canHoldCode(String folder) {
    try {
      File probe = File.createTempFile("zhpe-test", "", new File(folder));
      boolean executable = probe.setExecutable(true) && probe.canExecute();
      return probe.delete() && executable;
    } catch (IOException unwritable) {
      return false;
    }
  }
}
