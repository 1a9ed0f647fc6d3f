package org.zhpetest.runner.internal.replay;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.internal.target.TextFile;

/** Reads a whole file, and names the file and line of the first thing wrong with it. */
final class RecordingParser {
  private static final Pattern SPACES = Pattern.compile("[\\h\\v]+");
  private static final Pattern COMMENT = Pattern.compile("(?:^|\\h)(#.*)");

  private final Path file;
  private final List<String> preamble = new ArrayList<>();
  private final List<String> comments = new ArrayList<>();
  private final List<Recording.Source> sources = new ArrayList<>();
  private final List<Recording.Case> cases = new ArrayList<>();
  private StepParser steps = new StepParser();
  private boolean started;

  private RecordingParser(Path file) {
    this.file = file;
  }

  static Recording read(String what, Path file) {
    return parse(file, TextFile.lines(what, file));
  }

  static Recording parse(Path file, List<String> lines) {
    RecordingParser parser = new RecordingParser(file);
    for (int index = 0; index < lines.size(); index++) {
      try {
        parser.parseLine(index + 1, lines.get(index));
      } catch (BadInputException e) {
        throw new BadInputException(file + ":" + (index + 1) + ": " + e.getMessage());
      }
    }
    if (parser.cases.isEmpty()) {
      throw new BadInputException(file + " has no case");
    }
    return new Recording(file, parser.preamble, parser.sources, parser.cases, parser.comments);
  }

  private void parseLine(int number, String line) {
    List<String> words =
        SPACES
            .splitAsStream(line)
            .filter(word -> !word.isEmpty())
            .takeWhile(word -> !word.startsWith("#"))
            .toList();
    Matcher comment = COMMENT.matcher(line);
    if (comment.find()) {
      comments.add(comment.group(1).stripTrailing());
    }
    if (words.isEmpty()) {
      return;
    }
    String place = file + ":" + number;
    List<String> rest = words.subList(1, words.size());
    boolean namesAStep = !rest.isEmpty() && rest.get(0).equals("=");
    switch (namesAStep ? "" : words.get(0)) {
      case "format" -> format(rest);
      case "source" -> source(number, rest);
      case "case" -> startCase(place, rest);
      default -> step(place, words);
    }
    started = true;
  }

  private void format(List<String> words) {
    if (started) {
      throw new BadInputException("format must be the first line");
    }
    if (!words.equals(List.of("1"))) {
      throw new BadInputException(
          "this program reads format 1, not '" + String.join(" ", words) + "'");
    }
    preamble.addAll(takeComments());
  }

  private void source(int number, List<String> words) {
    if (!cases.isEmpty()) {
      throw new BadInputException("source lines must come before the first case");
    }
    for (String word : words) {
      Pair pair = Pair.parse(word);
      sources.add(new Recording.Source(number, pair.key(), pair.value()));
    }
    preamble.addAll(takeComments());
  }

  private void startCase(String place, List<String> words) {
    if (words.isEmpty()) {
      throw new BadInputException("the case has no name");
    }
    cases.add(
        new Recording.Case(place, takeComments(), String.join(" ", words), new ArrayList<>()));
    steps = new StepParser();
  }

  private void step(String place, List<String> words) {
    if (cases.isEmpty()) {
      throw new BadInputException("expected format, source or case, not '" + words.get(0) + "'");
    }
    cases.get(cases.size() - 1).steps().add(steps.parse(place, takeComments(), words));
  }

  private List<String> takeComments() {
    List<String> taken = List.copyOf(comments);
    comments.clear();
    return taken;
  }
}
