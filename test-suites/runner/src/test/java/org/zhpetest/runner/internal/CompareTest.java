package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.harness.results.Verdict;

/** {@code compare} on made-up runs, in both of which a check failed that is no test. */
class CompareTest {
  private static final String TEST = "uuid/forgets-importers";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {"kernel/after-the-last-test", "uuid/after-the-last-test", "uuid/required"})
  void aCheckIsNotOneOfTheSelectedTests(String check) throws IOException {
    Path run = summary(check, "queues/sync[via=ring]", Verdict.PASSED);

    Tool tool = Tool.call("compare", run, run, "--suite", "uuid");

    assertThat(tool.status()).isEqualTo(2);
    assertThat(tool.err()).contains("neither run has any of the selected tests");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"kernel/after-the-last-test", "uuid/after-the-last-test", "uuid/required"})
  void onlyATestCountsAsHavingRun(String check) throws IOException {
    Path none = summary(check, TEST, Verdict.NOT_RUN);
    Path one = summary(check, TEST, Verdict.PASSED);

    assertThat(Tool.call("compare", none, none).status()).isEqualTo(125);
    assertThat(Tool.call("compare", none, none, "--suite", "uuid").status()).isEqualTo(125);
    assertThat(Tool.call("compare", one, one, "--suite", "uuid").status()).isZero();
  }

  private Path summary(String check, String test, Verdict verdict) throws IOException {
    ObjectNode json = new ObjectMapper().createObjectNode().put("format", 1).put("exitStatus", 1);
    ArrayNode tests = json.putArray("tests");
    tests.addObject().put("id", test).putPOJO("status", verdict);
    tests.addObject().put("id", check).putPOJO("status", Verdict.FAILED);
    return Files.writeString(folder.resolve(verdict.name() + ".json"), json.toString());
  }
}
