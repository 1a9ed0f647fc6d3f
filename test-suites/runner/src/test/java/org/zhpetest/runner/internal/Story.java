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
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Document;

/** The exit status that each of a run's outputs amounts to, read as its consumer would. */
final class Story {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Story() {}

  /** Fails unless all of them agree with the command's own exit status. */
  static void assertAgreed(int status, String console, Path out) throws Exception {
    List<String> lines = console.lines().toList();
    String page = Files.readString(out.resolve("report/index.html"));
    JsonNode overview = widget(page, "summary");
    JsonNode summary = JSON.readTree(out.resolve("summary.json").toFile());
    Document junit =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(out.resolve("junit.xml").toFile());
    int failures = junit.getElementsByTagName("failure").getLength();
    int errors = junit.getElementsByTagName("error").getLength();
    String word = status == 0 ? "PASSED" : status == 1 ? "(FAILED|BROKEN)" : "NO VERDICT";

    assertThat(status).as(console).isIn(0, 1, 125);
    assertThat(summary.path("exitStatus").asInt()).as("summary.json").isEqualTo(status);
    assertThat(failures + errors > 0).as("junit.xml is red").isEqualTo(status != 0);
    assertThat(Files.readString(out.resolve("results.ktap")).contains("\nnot ok "))
        .as("results.ktap is red")
        .isEqualTo(status != 0);
    assertThat(summary.path("causes").findValues("smallest").isEmpty())
        .as("summary.json has no causes")
        .isEqualTo(summary.path("failed").asInt() + summary.path("broken").asInt() == 0);
    assertThat(lines.get(lines.size() - 1)).matches("Target: .*; " + word);
    assertThat(overview.path("reportName").asText()).matches(word + " - .*");
    assertThat(List.of(overview.at("/statistic/failed").asInt(), summary.path("failed").asInt()))
        .containsOnly(failures);
    assertThat(overview.at("/statistic/broken").asInt()).isEqualTo(errors);
    assertThat(overview.at("/statistic/passed").asInt()).isEqualTo(summary.path("passed").asInt());
    assertThat(status == 1 || failures == 0).as("only a status of 1 comes with failures").isTrue();
  }

  /** What the report's first page shows in one of its panels. */
  static JsonNode widget(String page, String name) throws IOException {
    Matcher embedded = Pattern.compile("widgets/" + name + ".json','([^']*)'").matcher(page);
    assertThat(embedded.find()).as("the report has " + name).isTrue();
    return JSON.readTree(Base64.getDecoder().decode(embedded.group(1)));
  }
}
