package org.zhpetest.api.raw;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.zhpetest.api.os.Errno;

/** A faulty driver's responses must never pass for good ones. */
class RawDriverTest {
  private static final Request.Feature REQUEST = new Request.Feature(1);

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }

  @Test
  void aStatusComesBackAsAValueOrAsAnExceptionThatNamesTheRequest() {
    Reply<Response.Feature> reply =
        RawDriver.decode(REQUEST, 5, hex("01 8d 0500 c8ffffff 0000000000000000"));

    assertThat(reply.status()).isEqualTo(Errno.EBADRQC);
    assertThatThrownBy(reply::orThrow)
        .hasMessage("FEATURE features=1(MR_OVERLAP_CHECKING) failed with EBADRQC");
  }

  @Test
  void everyErrnoConstantHasTheNumberOfItsName() throws IllegalAccessException {
    for (var constant : Errno.class.getFields()) {
      assertThat(constant.get(null)).hasToString(constant.getName());
    }
    assertThat(Errno.byName("EHWPOISON")).contains(new Errno(133));
    assertThat(new Errno(41)).hasToString("errno 41");
  }

  @Test
  void aPositiveStatusIsNoSuccess() {
    assertThat(
            RawDriver.decode(REQUEST, 5, hex("01 8d 0500 16000000 0000000000000000"))
                .status()
                .isOk())
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "size, ''",
    "size, 01 8d 0500 00000000",
    "version, 02 8d 0500 00000000 0000000000000000",
    "opcode, 01 0d 0500 00000000 0000000000000000",
    "index, 01 8d 0600 00000000 0000000000000000"
  })
  void aResponseToSomethingElseIsRefused(String field, String bytes) {
    assertThatThrownBy(() -> RawDriver.decode(REQUEST, 5, hex(bytes)))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("the response's " + field);
  }

  @Test
  void aUuidStartsWithItsGcidInBigEndian() {
    assertThat(RawDriver.encode(new Request.UuidFree(Uuid.of(0x1234567, 9)), 0))
        .isEqualTo(hex("01 07 0000 00000000 12345670 00000000 00000000 00000009"));
  }
}
