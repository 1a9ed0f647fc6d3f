package org.zhpetest.runner.internal;

import static java.util.Comparator.comparingLong;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.zhpetest.api.os.Libc;
import org.zhpetest.core.process.Cache;
import org.zhpetest.core.process.TempFolder;
import org.zhpetest.guest.Programs;
import org.zhpetest.guest.Tether;

/**
 * What a {@link Restart} needs, in a folder of the user's cache for each pair of a jar and a Java:
 * the classes that a run loads, parsed and verified, and the library of restart.c.
 */
final class StartCache {
  private static final String LIBRARY = "libzhperestart.so";
  private static final String CLASSES = "classes.jsa";
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final Path SELF = Path.of("/proc/self");
  private static final int KEPT = 4;

  /** Over NFS, a JVM on another node dies if a file that it has mapped is deleted. */
  private static final Duration PERHAPS_IN_USE = Duration.ofHours(1);

  private final Path jar;
  private final Path java;
  private final Path folder;

  StartCache(Path jar, Path java) {
    this.jar = jar;
    this.java = java;
    File file = jar.toFile();
    int pair = Objects.hash(jar.toString(), java.toString(), System.getProperty("java.vm.version"));
    String name = pair + "-" + file.length() + "-" + file.lastModified();
    folder = Cache.root().resolve("classes").resolve("for" + name);
  }

  /** Under sudo, a folder made in another user's cache would lock that user out. */
  boolean needsFilling() throws IOException {
    Path nearest = folder;
    while (!Files.exists(nearest)) {
      nearest = Objects.requireNonNull(nearest.getParent());
    }
    return !nearest.equals(folder)
        && Files.isDirectory(nearest)
        && Files.isWritable(nearest)
        && (isOwn(nearest) || !owner(SELF).equals(0));
  }

  /** If Java cannot save its classes, the folder stays without them. */
  void fill() {
    try {
      Path all = Files.createDirectories(folder.getParent());
      if (isOwn(all)) {
        try (TempFolder scratch = TempFolder.createIn(all, "classes")) {
          Files.move(filledIn(scratch.path()), folder);
        }
        prune(all);
      }
    } catch (IOException | RuntimeException unwritableOrForestalled) {
      // The run is the same without it.
    }
  }

  private Path filledIn(Path scratch) throws IOException {
    if (Libc.isTerminal(2)) {
      System.err.println("zhpe-test: preparing a quicker start, once, in " + folder.getParent());
    }
    Path draft = Files.createDirectory(scratch.resolve("draft"));
    Files.write(draft.resolve(LIBRARY), Cache.resource(StartCache.class, "/" + LIBRARY));
    // In a JVM of its own, since a failure to save them would change the exit status.
    List<String> command = new ArrayList<>(List.of(java.toString(), "-XX:-UsePerfData"));
    command.addAll(Restart.QUICK);
    command.addAll(List.of("-XX:ArchiveClassesAtExit=" + CLASSES, "-Djava.io.tmpdir=" + scratch));
    command.addAll(List.of("-jar", jar.toString(), "run", "--target", "sim"));
    command.addAll(List.of("--test", "transfer/datafile"));
    Process saving = Tether.start(new ProcessBuilder(command).directory(scratch.toFile()));
    if (Programs.finish(saving, TIMEOUT).filter(output -> output.status() == 0).isPresent()
        && Files.exists(scratch.resolve(CLASSES))) {
      Files.move(scratch.resolve(CLASSES), draft.resolve(CLASSES));
    }
    // Either file would crash the JVM if a power cut left a part of it.
    for (File file : Objects.requireNonNull(draft.toFile().listFiles())) {
      try (FileChannel channel = FileChannel.open(file.toPath())) {
        channel.force(true);
      }
    }
    return draft;
  }

  /** Keeps those that were used last. The folder may hold others' files too. */
  static void prune(Path all) throws IOException {
    long unusedSince = System.currentTimeMillis() - PERHAPS_IN_USE.toMillis();
    List<File> old =
        Stream.of(Objects.requireNonNull(all.toFile().listFiles()))
            .filter(each -> each.getName().matches("for-?\\d+-\\d+-\\d+"))
            .sorted(comparingLong(File::lastModified).reversed())
            .skip(KEPT)
            .filter(each -> each.lastModified() < unusedSince)
            .toList();
    for (File each : old) {
      Cache.delete(each.toPath());
    }
  }

  /** Those that start a JVM from the saved classes. One that they do not fit ignores them. */
  List<String> jvmOptions() throws IOException {
    Path classes = folder.resolve(CLASSES);
    // To Java, a colon separates several files.
    if (!Files.exists(classes) || !isOwn(folder) || classes.toString().contains(":")) {
      return List.of();
    }
    folder.toFile().setLastModified(System.currentTimeMillis());
    return List.of("-XX:SharedArchiveFile=" + classes, "-Xlog:cds*=off");
  }

  /** The archive has it beside the jar, so that it needs no cache that may hold code. */
  Path library() throws IOException {
    Path unpacked = jar.resolveSibling("jni/" + LIBRARY);
    if (Files.exists(unpacked)) {
      return unpacked;
    } else if (!isOwn(folder)) {
      throw new IOException(folder + " is another user's");
    }
    return folder.resolve(LIBRARY);
  }

  /** Under sudo, the cache may be another user's, whose code must not be run. */
  private static boolean isOwn(Path path) throws IOException {
    return owner(path).equals(owner(SELF));
  }

  private static Object owner(Path path) throws IOException {
    return Files.getAttribute(path, "unix:uid");
  }
}
