package org.zhpetest.api.raw;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.zhpetest.api.layout.Field;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.ring.Command;

/** Holds every layout to datafiles/abi.tsv, which was printed from HPE's headers. */
class AbiTest {
  /** Where a field is, in bits. */
  private record Place(int firstBit, int width) {}

  private static final Map<String, Map<String, Place>> TABLE = readTable();

  private static Map<String, Map<String, Place>> readTable() {
    Map<String, Map<String, Place>> table = new HashMap<>();
    Path file = Path.of(System.getProperty("repository.root"), "datafiles", "abi.tsv");
    contentOf(file.toFile())
        .lines()
        .skip(1)
        .map(line -> line.split("\t", -1))
        .forEach(
            row -> {
              int start = Integer.parseInt(row[2]) * 8;
              Matcher bits = Pattern.compile("bits (\\d+)\\.\\.(\\d+)").matcher(row[3]);
              Place place =
                  bits.matches()
                      ? new Place(
                          start + Integer.parseInt(bits.group(1)),
                          Integer.parseInt(bits.group(2)) - Integer.parseInt(bits.group(1)) + 1)
                      : new Place(start, Integer.parseInt(row[3]) * 8);
              table.computeIfAbsent(row[0], struct -> new HashMap<>()).put(row[1], place);
            });
    return table;
  }

  private static Map<String, Place> places(MessageLayout struct) {
    Map<String, Place> places = new HashMap<>(Map.of("*", new Place(0, struct.size() * 8)));
    struct
        .members()
        .forEach(
            (name, member) -> places.put(name, new Place(member.offset() * 8, member.size() * 8)));
    return places;
  }

  @ParameterizedTest
  @EnumSource
  void requestAndResponseHaveExactlyTheTablesFields(Opcode opcode) {
    String response =
        switch (opcode) {
          case MR_REG_EXT -> "MR_REG";
          case RQALLOC_SPECIFIC -> "RQALLOC";
          default -> opcode.name();
        };

    assertThat(Abi.of(opcode).opcode()).isEqualTo(opcode);
    assertThat(places(Abi.of(opcode).request())).isEqualTo(TABLE.get("zhpe_req_" + opcode));
    assertThat(places(Abi.of(opcode).response())).isEqualTo(TABLE.get("zhpe_rsp_" + response));
  }

  @Property(tries = 300, seed = "1")
  void recordsCarryEveryFieldOfTheirStructs(@ForAll Opcode opcode, @ForAll long seed) {
    Abi abi = Abi.of(opcode);
    byte[] request = randomBody(abi.request(), opcode.number(), seed);
    byte[] response = randomBody(abi.response(), opcode.number() | 0x80, seed);

    Request<?> decoded = abi.decodeRequest(request);
    Response body = RawDriver.decode(decoded, 7, response).body();

    assertThat(RawDriver.encode(decoded, 7)).isEqualTo(request);
    assertThat(abi.encodeResponse(7, Errno.OK, body)).isEqualTo(response);
  }

  private static byte[] randomBody(MessageLayout struct, int opcode, long seed) {
    byte[] noise = new byte[struct.size()];
    new Random(seed).nextBytes(noise);
    byte[] bytes = Arrays.copyOf(new byte[] {1, (byte) opcode, 7}, struct.size());
    struct.members().values().stream()
        .filter(member -> member.offset() >= 8)
        .forEach(
            member ->
                System.arraycopy(noise, member.offset(), bytes, member.offset(), member.size()));
    return bytes;
  }

  @Test
  void opcodesCountInTheHeadersOrder() {
    assertThat(
            IntStream.range(0, 15)
                .mapToObj(number -> Opcode.byNumber(number).orElseThrow().name())
                .collect(joining(" ")))
        .isEqualTo(
            "INIT MR_REG MR_FREE NOP RMR_IMPORT RMR_FREE UUID_IMPORT UUID_FREE XQALLOC XQFREE"
                + " RQALLOC RQFREE RQALLOC_SPECIFIC FEATURE MR_REG_EXT");
  }

  @Test
  void everyHardwareFieldIsWhereTheTableHasIt() throws IllegalAccessException {
    List<Field> fields = new ArrayList<>();
    for (Class<?> struct : Hw.class.getDeclaredClasses()) {
      for (var constant : struct.getFields()) {
        if (constant.get(null) instanceof Field field) {
          fields.add(field);
        }
      }
    }

    assertThat(fields)
        .hasSizeGreaterThan(50)
        .allSatisfy(
            field ->
                assertThat(new Place(field.firstBit(), field.width()))
                    .isEqualTo(TABLE.get(field.struct()).get(field.name())));
  }

  @Test
  void dataLiesWhereTheTableHasIt() {
    assertThat(TABLE.get("zhpe_hw_wq_imm").get("data"))
        .isEqualTo(new Place(Hw.Cmd.DATA_OFFSET * 8, Command.MAX_IMMEDIATE_BYTES * 8));
    assertThat(TABLE.get("zhpe_hw_wq_imm").get("len"))
        .isEqualTo(TABLE.get("zhpe_hw_wq_dma").get("len"));
    assertThat(TABLE.get("zhpe_hw_wq_atomic").get("rem_addr"))
        .isEqualTo(TABLE.get("zhpe_hw_wq_imm").get("rem_addr"));
    assertThat(TABLE.get("zhpe_hw_wq_atomic").get("operands64").firstBit())
        .isEqualTo(Hw.Cmd.DATA_OFFSET * 8);
    assertThat(TABLE.get("zhpe_hw_wq_enqa").get("payload.data"))
        .isEqualTo(new Place(Hw.Cmd.PAYLOAD_OFFSET * 8, Command.PAYLOAD_BYTES * 8));
    assertThat(TABLE.get("zhpe_rdm_entry").get("payload.data").firstBit())
        .isEqualTo(Hw.Msg.PAYLOAD_OFFSET * 8);
    assertThat(TABLE.get("zhpe_cq_entry").get("result.data").firstBit())
        .isEqualTo(Hw.Cmpl.RESULT_OFFSET * 8);
    assertThat(TABLE.get("zhpe_hw_wq_entry").get("*").width()).isEqualTo(Hw.ENTRY_BYTES * 8);
  }
}
