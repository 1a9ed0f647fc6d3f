package org.zhpetest.api.os;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.CodeSource;
import java.util.Properties;
import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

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
    File unpacked = besideTheJar("jni");
    if (unpacked != null && new File(unpacked, "x86_64-Linux/libjffi-1.2.so").canExecute()) {
      properties.putIfAbsent("jffi.boot.library.path", unpacked.toString());
    } else if (!canHoldCode(System.getProperty("java.io.tmpdir")) && canHoldCode("/dev/shm")) {
      properties.putIfAbsent("jffi.extract.dir", "/dev/shm");
    }
  }

  /** The archive has the library unpacked beside the jar. */
  private static @Nullable File besideTheJar(String name) {
    CodeSource code = Jffi.class.getProtectionDomain().getCodeSource();
    URL jar = code == null ? null : code.getLocation();
    try {
      return jar == null ? null : new File(new File(jar.toURI()).getParentFile(), name);
    } catch (URISyntaxException | IllegalArgumentException notAFile) {
      return null;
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
