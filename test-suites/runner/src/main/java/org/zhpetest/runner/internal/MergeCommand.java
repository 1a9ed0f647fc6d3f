package org.zhpetest.runner.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.zhpetest.core.config.Option;
import org.zhpetest.harness.run.Merge;
import org.zhpetest.runner.internal.options.Subcommand;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code merge}. */
@CommandLine.Command(
    name = "merge",
    description = "Makes one result, with its reports, of all the shards of a run.",
    footerHeading = "%nExample:%n",
    footer = {
      "  zhpe-test run --shard 1/2 --out shard-1    # on one node",
      "  zhpe-test run --shard 2/2 --out shard-2    # on another",
      "  zhpe-test merge shard-1 shard-2"
    })
final class MergeCommand extends Subcommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "SHARD",
      description = "The --out of a run with --shard.")
  private List<Path> shards = new ArrayList<>();

  private final Option<Path> out =
      own.path("out", "DIR", "Where the merged results go.").byDefault("zhpe-results");

  @Override
  public Integer call() throws IOException {
    return new Merge(shards, get(out)).run(out());
  }

  @Override
  public void putLastResultsAside() {
    new Merge(shards, get(out)).putLastResultsAside();
  }
}
