package org.zhpetest.api.os;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apiguardian.api.API;

/**
 * Tells jffi, which JNR-FFI stands on, where to get its own native library. That one cannot be a
 * memory file: the JVM loads only real paths, and nothing can call C before it is loaded.
 */
@API(status = API.Status.INTERNAL)
public final class Jffi {
  private static final String BOOT_PATH = "jffi.boot.library.path";
  private static final String EXTRACT_FOLDER = "jffi.extract.dir";
  private static boolean configured;

  private Jffi() {}

  /** Call it before the first use of JNR-FFI. Properties that the user has set stay. */
  public static synchronized void configure() {
    if (configured) {
      return;
    }
    configured = true;
    Properties properties = System.getProperties();
    // Otherwise jffi uses sun.misc.Unsafe, which Java 25 warns about.
    properties.putIfAbsent("jffi.unsafe.disabled", "true");
    if (!properties.containsKey(BOOT_PATH) && !properties.containsKey(EXTRACT_FOLDER)) {
      installed()
          .ifPresentOrElse(
              folder -> properties.put(BOOT_PATH, folder.toString()),
              () -> executableFolder().ifPresent(folder -> properties.put(EXTRACT_FOLDER, folder)));
    }
  }

  /** The archive has the library unpacked beside the jar. */
  private static Optional<Path> installed() {
    CodeSource jar = Jffi.class.getProtectionDomain().getCodeSource();
    if (jar == null || jar.getLocation() == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(new File(jar.getLocation().toURI()).toPath().resolveSibling("jni"))
          .filter(folder -> Files.isExecutable(folder.resolve("x86_64-Linux/libjffi-1.2.so")));
    } catch (URISyntaxException | IllegalArgumentException notAFile) {
      return Optional.empty();
    }
  }

  private static Optional<String> executableFolder() {
    return Stream.of(
            System.getProperty("java.io.tmpdir"),
            System.getenv("XDG_RUNTIME_DIR"),
            "/dev/shm",
            "/var/tmp",
            System.getProperty("user.home"))
        .filter(Objects::nonNull)
        .filter(Jffi::canHoldCode)
        .findFirst();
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
