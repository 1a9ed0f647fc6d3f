package org.zhpetest.suites.uuid;

import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;
import static org.zhpetest.suites.internal.Checks.check;
import static org.zhpetest.suites.internal.PeerMessage.NO_UUID;
import static org.zhpetest.suites.internal.PeerMessage.OK;
import static org.zhpetest.suites.internal.PeerMessage.UUID_FREE;
import static org.zhpetest.suites.internal.PeerMessage.UUID_IMPORT;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.core.target.KernelControls;
import org.zhpetest.harness.Child;
import org.zhpetest.harness.ModelledBridge;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.PeerDriver;
import org.zhpetest.suites.internal.PeerMessage;

/** The UUID and the keys that INIT draws, and UUIDs that the driver knows only by name. */
@Tag("uuid")
@ZhpeSuite("uuid")
final class IdentitySuite {
  /** A fair bit stays the same for so many draws once in 10^14 times. */
  private static final int DRAWS = 48;

  private static final int HOLDERS = 6;

  /** HPE's driver keeps this many neighbouring keys in one record. */
  private static final long BLOCK = 256;

  private static final long KEY_BITS = (1 << 20) - 1;

  /** All of a UUID but its GCID, version and variant. */
  private static final long RANDOM_HIGH_BITS = 0xf_ffff_0fffL;

  private static final long RANDOM_LOW_BITS = -1L >>> 2;

  @ZhpeTest(
      id = "keys-are-random",
      rule =
          "Each of the 20 low bits of a process's keys, and each free bit of its UUID, differs from"
              + " one INIT to another.",
      sourced = "zhpe_rkey.c zhpe_rkey_alloc")
  void random(Rig rig, Child child) {
    PeerDriver peer = new PeerDriver(rig);
    RawDriver driver = new RawDriver(child.rig().host().open());
    List<Uuid> uuids = new ArrayList<>();
    List<Integer> keys = new ArrayList<>();

    for (int draw = 0; draw < DRAWS; draw++) {
      Uuid uuid = driver.call(new Request.Init()).orThrow().uuid();
      PeerMessage.Answer answer = peer.ask(UUID_IMPORT, peer.uuid(), uuid);
      assertThat(List.of(answer.status(), peer.ask(UUID_FREE, peer.uuid(), uuid).status()))
          .as("the statuses of IMPORT and FREE")
          .containsOnly(OK);
      driver.call(new Request.UuidFree(uuid)).orThrow();
      uuids.add(uuid);
      keys.add(answer.readOnlyKey());
    }

    assertThatAddress("the bits of the keys that vary", varying(keys, Integer::longValue))
        .isEqualTo(KEY_BITS);
    assertThatAddress("the bits of the UUID's first half that vary", varying(uuids, Uuid::high))
        .isEqualTo(RANDOM_HIGH_BITS);
    assertThatAddress("the bits of the UUID's second half that vary", varying(uuids, Uuid::low))
        .isEqualTo(RANDOM_LOW_BITS);
  }

  @ZhpeTest(
      id = "keys-collide",
      rule =
          "Whatever random numbers the driver draws, no key is 0 or another process's. One that was"
              + " given back can be drawn again.",
      sourced = "zhpe_rkey.c insert_nth_free_rkey")
  void collide(Rig rig) {
    Keys keys =
        new Keys(
            rig, new ModelledBridge(rig).kernel(), new PeerDriver(rig), new IdentityHashMap<>());
    List<RawDriver> files =
        Stream.generate(() -> new RawDriver(rig.child().rig().host().open()))
            .limit(HOLDERS)
            .toList();
    for (int i = 0; i < HOLDERS; i++) {
      keys.draw(files.get(i), i < 2 ? 0 : BLOCK - 3);
    }
    for (int round = 0; round < DRAWS; round++) {
      long border = BLOCK * rig.random().nextLong(1, 4);
      keys.draw(files.get(rig.random().nextInt(HOLDERS)), border - rig.random().nextInt(HOLDERS));
    }

    // The highest number is cut to the count of free keys, so it shows whether that comes back.
    List<Long> again = Stream.generate(() -> keys.draw(files.get(0), -1)).limit(HOLDERS).toList();
    check(
        Set.copyOf(again).size() < again.size(),
        "One random number never gave the same key, although each was given back%n  keys: %s",
        again);
  }

  private record Drawn(Uuid uuid, long key) {}

  /** The files that have had INIT, with their keys. */
  private record Keys(Rig rig, KernelControls kernel, PeerDriver peer, Map<RawDriver, Drawn> held) {
    /** Gives the file's key back, if it has one, and has it draw the next with this number. */
    long draw(RawDriver file, long number) {
      Drawn old = held.remove(file);
      if (old != null) {
        file.call(new Request.UuidFree(old.uuid)).orThrow();
      }
      rig.step("the driver's next random number is " + number);
      kernel.fixRandomBytes(number);
      Uuid uuid = file.call(new Request.Init()).orThrow().uuid();
      rig.require(
          !kernel.takeCalls().isEmpty(), "a driver that draws its keys with get_random_bytes");
      long key = peer.ask(UUID_IMPORT, peer.uuid(), uuid).readOnlyKey() & KEY_BITS;
      peer.ask(UUID_FREE, peer.uuid(), uuid);
      check(key != 0, "A process got the default key, 0");
      check(
          held.values().stream().noneMatch(each -> each.key == key),
          "Two processes got the same key%n  key: %d",
          key);
      held.put(file, new Drawn(uuid, key));
      return key;
    }
  }

  @ZhpeTest(
      id = "message-for-an-importer",
      rule =
          "A message whose target the driver knows only as an importer is refused like one for an"
              + " unknown UUID.",
      sourced = "zhpe_msg.c msg_req_UUID_IMPORT and msg_req_UUID_FREE",
      needs = Need.EXPENDABLE_KERNEL)
  void forAnImporter(Rig rig) {
    PeerDriver peer = new PeerDriver(rig);
    Uuid own = peer.uuid();
    Uuid importer = Uuid.of(own.gcid(), own.low());
    assertThat(peer.ask(UUID_IMPORT, importer, own).status()).isEqualTo(OK);

    for (int opcode : List.of(UUID_IMPORT, UUID_FREE)) {
      assertThat(peer.ask(opcode, own, importer))
          .isEqualTo(PeerMessage.Answer.withoutKeys(NO_UUID));
    }
  }

  private static <T> long varying(List<T> values, ToLongFunction<T> bits) {
    long first = bits.applyAsLong(values.get(0));
    return values.stream().mapToLong(bits).reduce(0, (all, each) -> all | (each ^ first));
  }
}
