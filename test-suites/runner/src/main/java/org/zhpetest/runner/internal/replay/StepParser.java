package org.zhpetest.runner.internal.replay;

import static java.util.stream.Collectors.joining;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Opcode;

/** Reads the steps of one case, in order, since each may use the names of those before it. */
final class StepParser {
  private final Names names = new Names();

  Step parse(String place, List<String> comments, List<String> line) {
    int arrow = line.indexOf("=>");
    List<String> words = arrow < 0 ? line : line.subList(0, arrow);
    int repeat = 1;
    if (words.size() > 1 && words.get(0).equals("repeat") && !isNamed(words)) {
      repeat = (int) inRange("repeat's count", Names.number(words.get(1)), 1, Integer.MAX_VALUE);
      words = after(2, words);
    }
    String text = String.join(" ", words);
    Optional<String> name = isNamed(words) ? Optional.of(words.get(0)) : Optional.empty();
    words = after(name.isPresent() ? 2 : 0, words);
    if (words.isEmpty()) {
      throw new BadInputException("the step has no verb");
    }
    Verb verb = verb(words.get(0));
    List<String> arguments = after(verb == Verb.REQUEST ? 0 : 1, words);
    Step.Action action = action(verb, name, arguments);
    Abi decodedAs = verb.hasResponse() ? abi(arguments) : null;
    if (name.isPresent()) {
      action = keeping(name.get(), verb, decodedAs, action);
    }
    Optional<Answer> answer =
        arrow < 0
            ? Optional.empty()
            : Optional.of(new AnswerParser(names).parse(verb, decodedAs, after(arrow + 1, line)));
    return new Step(place, comments, repeat, text, name, verb, action, answer);
  }

  private static boolean isNamed(List<String> words) {
    return words.size() > 1 && words.get(1).equals("=");
  }

  private static List<String> after(int count, List<String> words) {
    return words.subList(count, words.size());
  }

  private static Verb verb(String word) {
    if (opcode(word).isPresent()) {
      return Verb.REQUEST;
    }
    List<Verb> spelled = Stream.of(Verb.values()).filter(verb -> verb != Verb.REQUEST).toList();
    return spelled.stream()
        .filter(verb -> verb.spelling().equals(word))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "'"
                        + word
                        + "' is neither a request in capitals nor one of "
                        + spelled.stream().map(Verb::spelling).collect(joining(", "))));
  }

  private static Optional<Opcode> opcode(String word) {
    return Stream.of(Opcode.values()).filter(opcode -> opcode.name().equals(word)).findFirst();
  }

  private static Abi abi(List<String> arguments) {
    String word = arguments.isEmpty() ? "" : arguments.get(0);
    return Abi.of(
        opcode(word)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "'" + word + "' is not one of the requests " + List.of(Opcode.values()))));
  }

  private Step.Action keeping(String name, Verb verb, @Nullable Abi decodedAs, Step.Action action) {
    if (verb == Verb.MMAP) {
      names.defineAddress(name);
      return action;
    }
    if (decodedAs == null) {
      throw new BadInputException(verb.spelling() + " gives nothing to keep as '" + name + "'");
    }
    names.defineResponse(name, decodedAs);
    return player -> {
      Outcome outcome = action.play(player);
      player.bindings.keep(name, outcome);
      return outcome;
    };
  }

  private Step.Action action(Verb verb, Optional<String> name, List<String> arguments) {
    return switch (verb) {
      case OPEN -> bare("open", arguments, player -> player.connection.open());
      case CLOSE -> bare("close", arguments, player -> player.connection.closeDescriptor());
      case POLL -> bare("poll", arguments, player -> player.connection.poll());
      case REQUEST -> {
        RequestTemplate request = request(arguments);
        yield player -> player.connection.exchange(request.abi, request.encode(player.bindings));
      }
      case WRITE -> {
        RequestTemplate request = request(arguments);
        yield player -> player.connection.write(request.encode(player.bindings));
      }
      case READ -> read(arguments);
      case BUFFER -> buffer(arguments);
      case UUID -> uuid(arguments);
      case MMAP -> mmap(name, arguments);
      case UNMAP -> {
        String mapping = exactly(1, "unmap NAME", arguments).get(0);
        names.requireAddress(mapping);
        yield player -> player.unmap(mapping);
      }
      case LOAD -> {
        Value address = names.value(exactly(1, "load ADDRESS", arguments).get(0));
        yield player -> player.memory.load(address.in(player.bindings));
      }
      case STORE -> {
        Value address = names.value(exactly(2, "store ADDRESS VALUE", arguments).get(0));
        Value value = names.value(arguments.get(1));
        yield player -> player.memory.store(address.in(player.bindings), value.in(player.bindings));
      }
      case MEMLOCK -> {
        Value bytes = names.value(exactly(1, "memlock BYTES", arguments).get(0));
        yield player -> player.limitLockedMemory(bytes.in(player.bindings));
      }
      case IRQOPEN -> {
        Value vector = names.value(exactly(1, "irqopen VECTOR", arguments).get(0));
        yield player -> player.connection.openPollDevice(vector.in(player.bindings));
      }
    };
  }

  private static Step.Action bare(String verb, List<String> arguments, Step.Action action) {
    exactly(0, verb, arguments);
    return action;
  }

  private RequestTemplate request(List<String> arguments) {
    return new RequestTemplate(abi(arguments), after(1, arguments), names);
  }

  private Step.Action read(List<String> arguments) {
    Abi abi = abi(arguments);
    Value size =
        arguments.size() == 1
            ? new Value.Constant(Connection.ROOM_FOR_ANY_RESPONSE)
            : byteCount(keyed("read OP [size=N]", after(1, arguments), "size").get(0), names);
    return player -> player.connection.read(abi, size.in(player.bindings));
  }

  private Step.Action buffer(List<String> arguments) {
    boolean readOnly = arguments.size() == 3 && arguments.get(2).equals("ro");
    String name = exactly(readOnly ? 3 : 2, "buffer NAME SIZE [ro]", arguments).get(0);
    Value size = bounded("a buffer's size", names.value(arguments.get(1)), 1, CaseMemory.MAX_BYTES);
    names.defineAddress(name);
    return player -> player.buffer(name, size.in(player.bindings), readOnly);
  }

  private Step.Action uuid(List<String> arguments) {
    String usage = "uuid NAME gcid=G id=N";
    String name = exactly(3, usage, arguments).get(0);
    List<String> values = keyed(usage, after(1, arguments), "gcid", "id");
    Value gcid = names.value(values.get(0));
    Value id = names.value(values.get(1));
    names.defineUuid(name);
    return player -> player.uuid(name, gcid.in(player.bindings), id.in(player.bindings));
  }

  private Step.Action mmap(Optional<String> name, List<String> arguments) {
    List<String> values =
        keyed("mmap off=V len=V prot=P flags=F", arguments, "off", "len", "prot", "flags");
    Value offset = names.value(values.get(0));
    Value length = names.value(values.get(1));
    Set<Protection> protection = protection(values.get(2));
    MapFlag flag =
        switch (values.get(3)) {
          case "shared" -> MapFlag.SHARED;
          case "private" -> MapFlag.PRIVATE;
          default ->
              throw new BadInputException(
                  "flags is shared or private, not '" + values.get(3) + "'");
        };
    return player ->
        player.mmap(name, offset.in(player.bindings), length.in(player.bindings), protection, flag);
  }

  private static Set<Protection> protection(String letters) {
    if (!letters.matches("[rwx-]*|none|0")) {
      throw new BadInputException("prot is letters of rwx, not '" + letters + "'");
    }
    Set<Protection> protection = EnumSet.noneOf(Protection.class);
    Map.of("r", Protection.READ, "w", Protection.WRITE, "x", Protection.EXEC)
        .forEach(
            (letter, each) -> {
              if (letters.contains(letter)) {
                protection.add(each);
              }
            });
    return protection;
  }

  private static List<String> exactly(int count, String usage, List<String> arguments) {
    if (arguments.size() != count) {
      throw misuse(usage);
    }
    return arguments;
  }

  /** The values of exactly these keys, which may be written in any order. */
  private static List<String> keyed(String usage, List<String> arguments, String... keys) {
    Map<String, String> given = new HashMap<>();
    for (String word : exactly(keys.length, usage, arguments)) {
      Pair pair = Pair.parse(word);
      given.put(pair.key(), pair.value());
    }
    if (!given.keySet().equals(Set.of(keys))) {
      throw misuse(usage);
    }
    return Stream.of(keys).map(given::get).toList();
  }

  private static BadInputException misuse(String usage) {
    return new BadInputException("this step is written: " + usage);
  }

  /** The size of a read or write. */
  static Value byteCount(String text, Names names) {
    return bounded("size", names.value(text), 0, Connection.MAX_BYTES);
  }

  private static Value bounded(String what, Value value, long least, long most) {
    if (value instanceof Value.Constant constant) {
      inRange(what, constant.number(), least, most);
    }
    return value;
  }

  static long inRange(String what, long number, long least, long most) {
    if (number < least || number > most) {
      throw new BadInputException(
          what + " must be from " + least + " to " + most + ", not " + number);
    }
    return number;
  }
}
