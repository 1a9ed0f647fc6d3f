package org.zhpetest.runner.internal.replay;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.internal.Struct;
import org.zhpetest.api.internal.target.BadInputException;
import org.zhpetest.api.raw.Uuid;

/** The names that a case has defined so far, and the values that can be written with them. */
final class Names {
  static final String GCID = "GCID";
  static final String UUID_GCID = "uuid.gcid";

  private static final Pattern NAME = Pattern.compile("[\\p{L}_][^+.=&]*");
  private static final Pattern NUMBER =
      Pattern.compile("(-?)(?:0[xX]([0-9a-fA-F]{1,64})|([0-9]{1,64}))");

  private final Set<String> addresses = new HashSet<>();
  private final Set<String> uuids = new HashSet<>();
  private final Map<String, Abi> responses = new HashMap<>();

  void defineAddress(String name) {
    addresses.add(checked(name));
  }

  void defineUuid(String name) {
    uuids.add(checked(name));
  }

  void defineResponse(String name, Abi abi) {
    responses.put(checked(name), abi);
  }

  private static String checked(String name) {
    if (!NAME.matcher(name).matches() || name.equals(GCID)) {
      throw new BadInputException("'" + name + "' cannot be a name");
    }
    return name;
  }

  void requireAddress(String name) {
    if (!addresses.contains(name)) {
      throw new BadInputException(
          "'" + name + "' is not a buffer or mapping that this case has made");
    }
  }

  Abi requireResponse(String name) {
    Abi abi = responses.get(name);
    if (abi == null) {
      throw new BadInputException("'" + name + "' is not a response that this case has kept");
    }
    return abi;
  }

  Value value(String text) {
    List<Value> terms = new ArrayList<>();
    long constant = 0;
    for (String each : text.split("\\+", -1)) {
      if (each.isEmpty()) {
        throw new BadInputException("'" + text + "' is not a value");
      } else if (each.matches("[-0-9].*")) {
        constant += number(each);
      } else {
        terms.add(term(each));
      }
    }
    long offset = constant;
    return terms.isEmpty()
        ? new Value.Constant(offset)
        : bindings -> offset + terms.stream().mapToLong(term -> term.in(bindings)).sum();
  }

  static long number(String text) {
    Matcher parts = NUMBER.matcher(text);
    if (!parts.matches()) {
      throw new BadInputException("'" + text + "' is not a decimal or 0x number");
    }
    BigInteger magnitude =
        parts.group(2) != null
            ? new BigInteger(parts.group(2), 16)
            : new BigInteger(parts.group(3));
    if (magnitude.bitLength() > Long.SIZE) {
      throw new BadInputException(text + " does not fit in 64 bits");
    }
    return parts.group(1).isEmpty() ? magnitude.longValue() : -magnitude.longValue();
  }

  private Value term(String text) {
    if (text.equals(GCID)) {
      return bindings -> bindings.gcid;
    }
    String[] parts = text.split("\\.", 2);
    String name = parts[0];
    if (parts.length == 1) {
      requireAddress(name);
      return bindings -> bindings.address(name);
    }
    if (parts[1].equals(UUID_GCID)) {
      Function<Bindings, Uuid> uuid = uuid(name + ".uuid");
      return bindings -> uuid.apply(bindings).gcid();
    }
    Struct.Member field = responseField(requireResponse(name), parts[1]);
    if (field.isUuid()) {
      throw new BadInputException(text + " is a UUID, where a number is needed");
    }
    return bindings -> field.get(bindings.response(name));
  }

  Function<Bindings, Uuid> uuid(String text) {
    if (uuids.contains(text)) {
      return bindings -> bindings.uuid(text);
    }
    if (!text.endsWith(".uuid")) {
      throw new BadInputException(
          "'" + text + "' is neither a name made by a uuid step nor NAME.uuid of a kept INIT");
    }
    String name = text.substring(0, text.lastIndexOf('.'));
    Struct.Member field = responseField(requireResponse(name), "uuid");
    return bindings -> field.getUuid(bindings.response(name));
  }

  static Struct.Member responseField(Abi abi, String name) {
    return field("the response to " + abi.opcode(), abi.response(), name);
  }

  static Struct.Member field(String owner, Struct struct, String name) {
    Struct.Member field = struct.members().get(name);
    if (field == null) {
      throw new BadInputException(
          owner
              + " has no field '"
              + name
              + "'; it has "
              + String.join(", ", struct.members().keySet()));
    }
    return field;
  }
}
