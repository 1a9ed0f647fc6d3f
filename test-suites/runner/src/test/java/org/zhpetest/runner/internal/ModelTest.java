package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a defect to a short sequence, and from that back to the defect. */
class ModelTest {
  @TempDir Path folder;

  private Path out() {
    return folder.resolve("out");
  }

  private Tool replay(String text) throws IOException {
    return Tool.run(out(), "--sequence", Files.writeString(folder.resolve("sequence"), text));
  }

  @ParameterizedTest
  @CsvSource({"flipped-bit, transfers", "lost-completion, messages"})
  void aDefectShrinksToASequenceThatFailsOnlyWithIt(String defect, String mix) throws IOException {
    Tool found =
        Tool.run(
            out(), "--defect", defect, "--timeout", "2", "--test", "model/random[mix=" + mix + "]");

    assertThat(found.status()).isOne();
    Matcher replay =
        Pattern.compile("Replay:\\s+java .* --defect " + defect + " .*--sequence (\\S+)")
            .matcher(found.out());
    assertThat(replay.find()).as(found.out()).isTrue();
    Path saved = Path.of(replay.group(1));
    assertThat(Files.readAllLines(saved)).startsWith("format 1").hasSizeBetween(3, 2 + 12);
    Tool again = Tool.run(out(), "--defect", defect, "--timeout", "2", "--sequence", saved);
    assertThat(again.out()).contains("FAILED model/replay", "0 passed, 1 failed");
    assertThat(Tool.run(out(), "--sequence", saved).status()).isZero();
  }

  @Test
  void aSequenceThatCannotBePlayedIsNoPass() throws IOException {
    Tool tool = replay("format 1\ninit client=a\ntoggle inbox=4\n");

    assertThat(tool.status()).isEqualTo(125);
    assertThat(tool.out()).contains("needs inbox 4, which no step has made, for step 2");
  }

  @Test
  void aFileThatIsNoSequenceIsRefused() throws IOException {
    Tool tool = replay("format 2\nsettle\n");

    assertThat(tool.status()).isEqualTo(2);
    assertThat(tool.err()).contains("does not start with 'format 1'");
    Tool unknownStep = replay("format 1\njump\n");
    assertThat(unknownStep.status()).isEqualTo(2);
    assertThat(unknownStep.err()).contains(folder.resolve("sequence") + ": line 2: unknown step");
  }
}
