package org.zhpetest.runner.internal.replay;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.internal.Struct;
import org.zhpetest.api.raw.Uuid;

/** A request's arguments, which become bytes when the step is played. */
final class RequestTemplate {
  final Abi abi;

  private final List<Argument> arguments = new ArrayList<>();
  private Value size;

  private interface Argument {
    void apply(byte[] request, Bindings bindings);
  }

  RequestTemplate(Abi abi, List<String> words, Names names) {
    this.abi = abi;
    size = new Value.Constant(abi.request().size());
    for (String word : words) {
      Pair pair = Pair.parse(word);
      switch (pair.key()) {
        case "size" -> size = StepParser.byteCount(pair.value(), names);
        case "from" -> arguments.add(copyOf(pair.value(), names));
        default -> arguments.add(assignment(pair, names));
      }
    }
  }

  private static Argument copyOf(String name, Names names) {
    int start = Abi.HEADER_BYTES;
    int end = names.requireResponse(name).response().size();
    return (request, bindings) ->
        System.arraycopy(
            bindings.response(name), start, request, start, Math.min(end, request.length) - start);
  }

  private Argument assignment(Pair pair, Names names) {
    Struct.Member field = Names.field(abi.opcode().name(), abi.request(), pair.key());
    if (field.isUuid()) {
      Function<Bindings, Uuid> uuid = names.uuid(pair.value());
      return (request, bindings) -> field.putUuid(request, uuid.apply(bindings));
    }
    Value value = names.value(pair.value());
    return (request, bindings) -> field.put(request, value.in(bindings));
  }

  byte[] encode(Bindings bindings) {
    byte[] request = new byte[abi.request().size()];
    Abi.VERSION.put(request, Abi.VERSION_1);
    Abi.OPCODE.put(request, abi.opcode().number());
    arguments.forEach(argument -> argument.apply(request, bindings));
    return Arrays.copyOf(request, Connection.checkedSize(size.in(bindings)));
  }
}
