package org.zhpetest.runner.internal.defects;

import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import org.zhpetest.core.Text;
import org.zhpetest.harness.report.OutputFolder;
import org.zhpetest.harness.results.Header;
import org.zhpetest.harness.results.Journal;
import org.zhpetest.harness.results.Outcome;
import org.zhpetest.harness.results.Result;
import org.zhpetest.harness.results.Verdict;

/** The journal and the reports of a hunt, which a signal may end at any time. */
final class HuntRecord implements AutoCloseable {
  private final OutputFolder folder;
  private final Journal journal;
  private final String seeds;
  private final PrintWriter console;
  private int caught;
  private @Nullable Outcome outcome;

  HuntRecord(OutputFolder folder, Header header, String seeds, PrintWriter console) {
    this.folder = folder;
    this.journal = folder.createJournal(header);
    this.seeds = seeds;
    this.console = console;
  }

  synchronized void add(Result result) {
    if (outcome == null) {
      journal.finished(result);
      caught += result.verdict() == Verdict.PASSED ? 1 : 0;
      console.printf("%-30s %s%n", result.name(), result.message());
      console.flush();
    }
  }

  /** Writes the reports, once, and returns the exit status. */
  synchronized int conclude(String whyEarly) {
    if (outcome == null) {
      journal.ended(whyEarly);
      folder.writeReports(journal.results());
      outcome = journal.results().outcome();
      console.println("Report: " + folder + "/report/index.html");
      int planned = journal.results().header().plan().size();
      console.println(caught + " of " + planned + " defects caught with " + seeds);
      if (!outcome.reasons().isEmpty()) {
        console.println(Text.printable(outcome.toString()));
      }
      console.flush();
    }
    return outcome.exitStatus();
  }

  @Override
  public synchronized void close() {
    journal.close();
  }
}
