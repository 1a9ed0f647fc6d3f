package org.zhpetest.runner.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.zhpetest.harness.recording.RecordingParser;

class DatafilesTest {
  private static long caseCount(List<Path> files) {
    return files.stream().mapToLong(file -> RecordingParser.read("", file).cases().size()).sum();
  }

  @ParameterizedTest
  @ValueSource(strings = {"pfslice", "wildcat", "carbon"})
  void simulatorAnswersAsTheRealDriverDid(String platform) throws IOException {
    List<Path> recordings = Invocation.filesIn("recordings/" + platform);

    Invocation replay = Invocation.onSimulator("replay", recordings);

    assertThat(replay.out())
        .contains("a simulated " + platform)
        .endsWith("\n" + caseCount(recordings) + " passed, 0 failed\n");
    assertThat(replay.status()).isZero();
  }

  @Test
  void noShippedRecordingComesFromASimulator() throws IOException {
    assertThat(Invocation.filesIn("recordings"))
        .isNotEmpty()
        .allSatisfy(
            file -> assertThat(file).content().containsPattern("source target=(vm|device) "));
  }

  @Test
  void replayPassesWhatRecordPrints(@TempDir Path folder) throws IOException {
    List<Path> scenarios = Invocation.filesIn("scenarios");
    Invocation record = Invocation.onSimulator("record", scenarios);
    Path recording = Files.writeString(folder.resolve("all.txt"), record.out());

    Invocation replay = Invocation.onSimulator("replay", List.of(recording));

    assertThat(record.status()).as(record.err()).isZero();
    assertThat(record.err()).doesNotContain("no answer kept");
    assertThat(replay.out()).endsWith("\n" + caseCount(scenarios) + " passed, 0 failed\n");
    assertThat(replay.status()).isZero();
  }
}
