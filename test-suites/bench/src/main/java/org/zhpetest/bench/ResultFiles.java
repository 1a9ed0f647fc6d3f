package org.zhpetest.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.zhpetest.core.input.BadInputException;
import org.zhpetest.core.input.TextFile;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.WholeFile;

/** The files in the folder of {@code --out}. Their names differ from those of {@code run}. */
public final class ResultFiles {
  public static final String JSON = "bench.json";

  private final Path folder;
  private final Path json;
  private final Path csv;
  private final Path page;

  public ResultFiles(Path folder) {
    this.folder = folder;
    json = folder.resolve(JSON);
    csv = folder.resolve("bench.csv");
    page = folder.resolve("bench.html");
  }

  public Path page() {
    return page;
  }

  /**
   * Puts aside the last results, which must not stand in for these if the command cannot start or
   * dies.
   */
  public void clear(Optional<Path> baseline) {
    try {
      if (Files.exists(json) && baseline.isPresent() && Files.isSameFile(json, baseline.get())) {
        throw new BadInputException(
            "the results would replace the baseline "
                + json
                + "; copy that elsewhere, or choose another --out");
      }
      boolean ours =
          Files.exists(json)
              && TextFile.lines("the earlier result", json).stream()
                  .anyMatch(line -> line.contains(Report.KIND));
      for (Path file : List.of(page, csv, json)) {
        if (!ours && Files.exists(file)) {
          throw new BadInputException(
              file + " is not from zhpe-test and would be overwritten; choose another --out");
        }
      }
      putAside();
    } catch (IOException e) {
      throw new OutputFolder(folder).unwritable(e);
    }
  }

  /** Finds out now, and not after all the runs, whether the folder can be written to. */
  public void claim() {
    try {
      Files.createDirectories(folder);
      Files.delete(Files.createFile(json));
    } catch (IOException e) {
      throw new OutputFolder(folder).unwritable(e);
    }
  }

  public void write(Report report) {
    try {
      // Another bench may have ended meanwhile.
      putAside();
      // The JSON comes first, since it is what marks the others as this program's.
      WholeFile.write(json, draft -> Files.writeString(draft, report.toJson()));
      WholeFile.write(csv, draft -> Files.writeString(draft, Csv.text(report)));
      WholeFile.write(page, draft -> Files.writeString(draft, Page.html(report)));
    } catch (IOException e) {
      // What was written states an exit status that no longer holds.
      Stream.of(csv, json).forEach(file -> file.toFile().delete());
      throw new UncheckedIOException("cannot write results to " + folder, e);
    }
  }

  private void putAside() throws IOException {
    new OutputFolder(folder)
        .putAside(Stream.of(page, csv, json).map(file -> file.getFileName().toString()).toList());
  }
}
