package org.zhpetest.bench;

import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.zhpetest.core.input.TextFile;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.WholeFile;

/** The files in the folder of {@code --out}. Their names differ from those of {@code run}. */
public record ResultFiles(Path folder) {
  public static final String JSON = "bench.json";
  private static final String CSV = "bench.csv";
  private static final String PAGE = "bench.html";
  private static final List<String> ALL = List.of(PAGE, CSV, JSON);

  public Path page() {
    return folder.resolve(PAGE);
  }

  /**
   * Puts aside the last results, which must not stand in for these if the command cannot start or
   * dies.
   */
  public void clear(Optional<Path> baseline) {
    Path json = folder.resolve(JSON);
    try {
      refuseIf(
          Files.exists(json) && baseline.isPresent() && Files.isSameFile(json, baseline.get()),
          "the results would replace the baseline %s; copy that elsewhere, or choose another --out",
          json);
      boolean ours =
          Files.exists(json)
              && TextFile.lines("the earlier result", json).stream()
                  .anyMatch(line -> line.contains(Report.KIND));
      for (Path file : ALL.stream().map(folder::resolve).toList()) {
        refuseIf(
            !ours && Files.exists(file),
            file + " is not from zhpe-test and would be overwritten; choose another --out");
      }
      new OutputFolder(folder).putAside(ALL);
    } catch (IOException e) {
      throw new OutputFolder(folder).unwritable(e);
    }
  }

  /** Finds out now, and not after all the runs, whether the folder can be written to. */
  public void claim() {
    try {
      Files.createDirectories(folder);
      Files.delete(Files.createFile(folder.resolve(JSON)));
    } catch (IOException e) {
      throw new OutputFolder(folder).unwritable(e);
    }
  }

  public void write(Report report) {
    try {
      // Another bench may have ended meanwhile.
      new OutputFolder(folder).putAside(ALL);
      // The JSON comes first, since it is what marks the others as this program's.
      WholeFile.write(folder.resolve(JSON), draft -> Files.writeString(draft, report.toJson()));
      WholeFile.write(folder.resolve(CSV), draft -> Files.writeString(draft, Csv.text(report)));
      WholeFile.write(page(), draft -> Files.writeString(draft, Page.html(report)));
    } catch (IOException e) {
      // What was written states an exit status that no longer holds.
      Stream.of(CSV, JSON).forEach(name -> folder.resolve(name).toFile().delete());
      throw new UncheckedIOException("cannot write results to " + folder, e);
    }
  }
}
