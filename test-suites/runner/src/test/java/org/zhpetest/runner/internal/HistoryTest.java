package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  private static final String ONE_PUT = "transfer/size[op=put,bytes=4097,via=ring]";

  @TempDir Path folder;

  @Test
  void theTrendHasEachRunOnceAndReachesTheReport() throws IOException {
    Path history = folder.resolve("history");
    Path monday = folder.resolve("monday");
    Path tuesday = folder.resolve("tuesday");
    Tool.run(monday, "--test", ONE_PUT, "--defect", "flipped-bit");
    Tool.run(tuesday, "--test", ONE_PUT);

    assertThat(Tool.call("report", monday, "--history", history).status()).isOne();
    assertThat(Tool.call("report", tuesday, "--history", history).status()).isZero();
    assertThat(Tool.call("report", tuesday, "--history", history).status()).isZero();

    String page = Files.readString(tuesday.resolve("report/index.html"));
    Matcher embedded = Pattern.compile("widgets/history-trend.json','([^']*)'").matcher(page);
    assertThat(embedded.find()).isTrue();
    for (byte[] trend :
        List.of(
            Base64.getDecoder().decode(embedded.group(1)),
            Files.readAllBytes(history.resolve("history-trend.json")))) {
      JsonNode runs = new ObjectMapper().readTree(trend);
      assertThat(runs.findValuesAsText("buildOrder")).containsExactly("2", "1");
      assertThat(runs.findValuesAsText("failed")).containsExactly("0", "1");
    }

    Tool misplaced = Tool.call("report", tuesday, "--history", monday);
    assertThat(misplaced.status()).isEqualTo(2);
    assertThat(misplaced.err()).contains("neither empty nor a history");
  }
}
