package org.zhpetest.runner.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.zhpetest.api.internal.target.BadInputException;

class RecordingParserTest {
  @Provide
  Arbitrary<List<String>> words() {
    return Arbitraries.of(
            ("repeat = => open close read write poll buffer uuid mmap unmap load store memlock"
                    + " irqopen INIT XQFREE UUID_FREE i b 0 -1 - 0x b+1 + i. . i.uuid ok errno EIO"
                    + " -EIO size=1 size= from=i uuid=i.uuid uuid=.uuid magic&=1 gcid=1 id=b ro #")
                .split(" "))
        .list()
        .ofMaxSize(6);
  }

  @Property(tries = 3000, seed = "1")
  void aLineIsAcceptedOrRefusedByNumber(@ForAll("words") List<String> words) {
    List<String> lines = List.of("case a", "i = INIT", "buffer b 1", String.join(" ", words));
    try {
      assertThat(RecordingParser.parse(Path.of("file"), lines).cases()).hasSize(1);
    } catch (BadInputException e) {
      assertThat(e).hasMessageStartingWith("file:4: ");
    }
  }

  @Property(tries = 1000, seed = "1")
  void termsAreSummedWithWrapAround(@ForAll long signed, @ForAll long hex, @ForAll long unsigned) {
    String text =
        signed + "+0x" + Long.toHexString(hex) + "+GCID+" + Long.toUnsignedString(unsigned);

    assertThat(new Names().value(text).in(new Bindings(7))).isEqualTo(signed + hex + 7 + unsigned);
  }
}
