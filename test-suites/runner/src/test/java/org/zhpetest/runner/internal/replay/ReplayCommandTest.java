package org.zhpetest.runner.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayCommandTest {
  private static final String OPENING = "case example\nopen => ok\ni = INIT => 0\nbuffer b 8192\n";

  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "recording", ".txt"), text);
  }

  private Invocation replay(String text, String... options) throws IOException {
    return Invocation.onSimulator("replay", List.of(file(text)), options);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          open | ok | errno EBUSY
          open | errno EDOM | errno EBUSY
          poll | in | none
          read INIT | empty | errno EAGAIN
          read INIT size=0 | 0 | empty
          NOP | 0 | errno EIO
          INIT | 0 size=96 | -EBADRQC size=96
          FEATURE | -EINVAL | 0 size=16
          FEATURE | 0 size=8 | 0 with size=16 (not 8)
          FEATURE features=1 | 0 features=0 | 0 with features=1 (not 0)
          FEATURE features=3 | 0 features&0x2=0x3 | 0 with features&0x2=0x2 (not 0x3)
          FEATURE hdr.index=1 | 0 hdr.index=0x10001 | 0 with hdr.index=0x1 (not 0x10001)
          INIT hdr.opcode=7 size=24 | -ENOENT magic=0 | -ENOENT with no magic in its 8 bytes
          load b | 1 | 0
          load b | fault | 0
          load b+8188 | 0 | fault
          store b+-8 1 | ok | fault
          irqopen 1 | ok | errno ENXIO
          mmap off=0 len=4096 prot=r flags=private | ok | errno EINVAL
          """)
  void showsAMismatch(String step, String expected, String actual) throws IOException {
    Path file = file(OPENING + step + " => " + expected + "\ncase next\nopen => ok\n");

    Invocation replay = Invocation.onSimulator("replay", List.of(file));

    assertThat(replay.out().lines().skip(1))
        .containsExactly(
            "FAILED " + file + ":5: case example",
            "  step:     " + step,
            "  expected: " + expected,
            "  actual:   " + actual,
            "1 passed, 1 failed");
    assertThat(replay.status()).isEqualTo(1);
  }

  @Test
  void checksEveryRoundOfARepeat() throws IOException {
    assertThat(replay("case a\nopen\nrepeat 3 INIT => 0").out()).contains("INIT (round 2)");
  }

  @Test
  void checksUuids() throws IOException {
    assertThat(replay("case a\nopen\nINIT => 0 uuid.gcid=GCID+1").status()).isEqualTo(1);
    assertThat(replay(OPENING + "close\nopen\nINIT => 0 uuid=i.uuid").status()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          jump | 'jump' is neither a request
          write HALT | 'HALT' is not one of the requests
          open now | is written: open
          open => | no answer follows
          open => yes | not an answer to open
          open => errno | errno takes one name
          open => errno EWHAT | not the name of a Linux error
          INIT => EINVAL | status is 0 or -ENAME
          INIT => 0 colour=1 | has no field 'colour'
          INIT => 0 size | expected KEY=VALUE
          INIT => 0 uuid&1=i.uuid | cannot be masked
          MR_REG length=1 | has no field 'length'
          MR_REG len=12x | must be a number
          MR_REG len=0x10000000000000000 | does not fit
          MR_REG len=1+ | is not a value
          MR_REG vaddr=c | 'c' is not a buffer
          MR_REG vaddr=i.uuid | where a number is needed
          r = MR_REG vaddr=r.rsp_zaddr | 'r' is not a response
          XQFREE from=b | 'b' is not a response
          UUID_FREE uuid=b | neither a name made by a uuid step
          write INIT size=-1 | size must be from 0
          repeat 0 poll | count must be from 1
          repeat 2 | has no verb
          p = poll | gives nothing to keep
          GCID = INIT | cannot be a name
          buffer c 0 | size must be from 1
          buffer c 4096 rw | is written: buffer
          uuid u gcid=1 gcid=2 | is written: uuid
          mmap off=0 len=1 prot=q flags=shared | prot is letters
          mmap off=0 len=1 prot=r flags=fixed | flags must be shared or private
          unmap c | 'c' is not a buffer
          case | has no name
          format 1 | must be the first line
          source platform=carbon | before the first case
          """)
  void refusesAMalformedLineBeforePlayingAnything(String line, String reason) throws IOException {
    Path malformed = file(OPENING + line);

    Invocation replay = Invocation.onSimulator("replay", List.of(file(OPENING), malformed));

    assertThat(replay.err()).startsWith("zhpe-test: " + malformed + ":5: ").contains(reason);
    assertThat(replay.out()).isEmpty();
    assertThat(replay.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          format 2 | :1: this program reads format 1
          open => ok | :1: expected format, source or case
          format 1 | has no case
          case a;open | record turns a scenario into a recording
          case a;buffer b 1;case b;load b => 0 | :4:
          source target=vm;source platform=abacus;case a;open => ok | :2: platform must be
          """)
  void refusesAFileThatItCannotJudgeBy(String lines, String reason) throws IOException {
    Invocation replay = replay(lines.replace(';', '\n'));

    assertThat(replay.err()).contains(reason);
    assertThat(replay.status()).isEqualTo(2);
  }

  @Test
  void takesAnyLetterCaseAndSizesWithUnits() throws IOException {
    Invocation replay =
        replay(
            """
            FORMAT 1
            Source Platform=PFSLICE
            CASE shouted
            init => ERRNO ebadf
            Open => OK
            i = Init => 0 SIZE=0X60 UUID.GCID=gcid
            BUFFER B 8KiB
            Store B+4k 1M => Ok
            LOAD B+4096 => 0x100000
            Repeat 2 mr_free VADDR=B Len=1 => -enoent
            """);

    assertThat(replay.out()).as(replay.err()).contains("pfslice", "1 passed, 0 failed");
  }

  @Test
  void givesNoVerdictWithoutATarget() throws IOException {
    String absent = folder.resolve("zhpe").toString();

    assertThat(Invocation.of("replay", "--devfile", absent, file(OPENING).toString()).status())
        .isEqualTo(125);
  }

  @Test
  void acceptsAllThatTheFormatAllows() throws IOException {
    String recording =
        """
        format 1
        case everything
        INIT => errno EBADF
        open
        write INIT hdr.index=-1 => ok
        read INIT size=0 => empty
        i = read INIT => 0 hdr.index=0xFFFF uuid=i.uuid uuid.gcid=GCID magic=i.magic
        INIT => -EBADRQC hdr.status=-56
        repeat 2 q = XQALLOC cmdq_ent=2 cmplq_ent=2 => 0 info.cmdq.off=q.info.qcm.off+0x2000
        RQFREE from=i => -EINVAL
        XQFREE from=q info.queue=-1 => -EINVAL
        XQFREE info.queue=-1 from=q => 0
        q = NOP => errno EIO
        XQFREE from=q => -EINVAL
        uuid u id=1 gcid=GCID+1
        UUID_IMPORT uuid=u uu_flags=1 => 0
        buffer b i.local_shared_size+1
        store b+4096 0xffffffffffffffff => ok
        load b+8192+-4096 => -1
        buffer b 4096 ro
        store b 1 => fault
        m = mmap off=4096 len=4096 prot=rw flags=shared => errno ENOENT
        load m => fault
        unmap m
        memlock i.local_shared_size
        MR_REG vaddr=b len=1 => -ENOMEM
        close
        poll => none
        mmap off=0 len=4096 prot=r flags=shared => errno EBADF
        """;

    Invocation replay = replay("\uFEFF" + recording.replace(" ", " \t").replace("\n", "\r\n"));

    assertThat(replay.lastLine()).as(replay.toString()).isEqualTo("1 passed, 0 failed");
  }

  @Test
  void shapesTheSimulatorFromTheSourceUnlessToldOtherwise() throws IOException {
    String recording =
        """
        source target=vm driver=12797ec kernel=6.1 platform=wildcat slices=2
        source genz_gcid=0x77 genz_loopback=0 wr_pusher_phyaddr=0
        case shape
        open
        i = INIT => 0 attr.num_slices=2 uuid.gcid=0x77
        UUID_IMPORT uuid=i.uuid => -EINVAL
        """;

    Invocation asRecorded = replay(recording);

    assertThat(asRecorded.status()).isZero();
    assertThat(asRecorded.err()).endsWith("source keys: wr_pusher_phyaddr\n");
    assertThat(replay(recording, "--sim", "platform=carbon").out()).contains("num_slices=4");
  }
}
