package org.zhpetest.suites.protocol;

import static org.zhpetest.api.os.Errno.EBADRQC;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Addresses.assertThatAddress;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.raw.Opcode;
import org.zhpetest.api.raw.RawDriver;
import org.zhpetest.api.raw.Reply;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;

/** INIT and FEATURE. */
@Tag("protocol")
@ZhpeSuite("protocol")
final class InitSuite {
  static final List<Opcode> NEED_INIT =
      Samples.HANDLED.stream().filter(opcode -> opcode != Opcode.INIT).toList();

  private static final int MAGIC = 0x47454e5a;

  @ZhpeTest(
      id = "init",
      rule = "INIT answers with the driver's magic number.",
      sourced = "zhpe_core.c zhpe_user_req_INIT")
  void init(Rig rig) {
    Reply<Response.Init> reply = new RawDriver(rig.host().open()).call(new Request.Init());

    assertThat(reply).succeeded();
    assertThat(reply.body().magic()).as("magic").inHexadecimal().isEqualTo(MAGIC);
  }

  @ZhpeTest(
      id = "init-limits",
      rule =
          "INIT reports the slices, 256 queues of each kind on each, and the longest rings and"
              + " transfer.",
      sourced = "zhpe_core.c zhpe_user_req_INIT")
  void initLimits(Rig rig, Client client) {
    int slices = rig.slices().size();

    int queues = 256 * slices;
    assertThat(client.init().attr())
        .isEqualTo(new Response.Attributes(queues, queues, 0xffff, 0xf_ffff, 1L << 31, slices));
  }

  @ZhpeTest(
      id = "init-gcid",
      rule = "The UUID from INIT starts with the bridge's GCID.",
      sourced = "zhpe_uuid.c zhpe_generate_uuid")
  void initGcid(Rig rig, Client client) {
    assertThatAddress("GCID of " + client.init().uuid(), client.gcid())
        .isEqualTo(rig.parameters().number("genz_gcid"));
  }

  @ZhpeTest(
      id = "init-fresh-uuid",
      rule = "Each open gets a UUID of its own.",
      sourced = "zhpe_uuid.c zhpe_generate_uuid")
  void initFreshUuid(Rig rig) {
    List<Uuid> uuids = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      try (Client client = new Client(rig)) {
        uuids.add(client.init().uuid());
      }
    }

    assertThat(uuids).doesNotHaveDuplicates();
  }

  @ZhpeTest(
      id = "init-uuid-form",
      rule =
          "After the GCID, the UUID from INIT is a random one of RFC 4122: version 4, variant 2.",
      sourced = "zhpe_uuid.c zhpe_generate_uuid")
  void initUuidForm(Rig rig) {
    for (int i = 0; i < 8; i++) {
      try (Client client = new Client(rig)) {
        UUID uuid = new UUID(client.init().uuid().high(), client.init().uuid().low());

        List<Integer> form = List.of(uuid.version(), uuid.variant());
        assertThat(form).as("version and variant of %s", uuid).containsExactly(4, 2);
      }
    }
  }

  @ZhpeTest(
      id = "init-twice",
      rule = "A second INIT gives EBADRQC and leaves the first in force.",
      sourced = "zhpe_core.c zhpe_user_req_INIT")
  void initTwice(Client client) {
    assertThat(client.call(new Request.Init())).hasStatus(EBADRQC);

    assertThat(client.call(new Request.UuidFree(client.init().uuid()))).succeeded();
  }

  @ZhpeTest(
      id = "before-init",
      rule = "Every other request gives EBADRQC before INIT, whatever else is wrong with it.",
      sourced = "zhpe_driver.h CHECK_INIT_STATE")
  void initMustComeFirst(@Sweep(from = "NEED_INIT") Opcode request, Rig rig) {
    RawDriver driver = new RawDriver(rig.host().open());

    assertThat(driver.call(Samples.of(request))).hasStatus(EBADRQC);
    assertThat(driver.call(new Request.Init())).succeeded();
  }

  @ZhpeTest(
      id = "init-again",
      rule = "Freeing one's own UUID undoes INIT, and the next INIT gives a new UUID.",
      sourced = "zhpe_uuid.c zhpe_user_req_UUID_FREE")
  void initOnceMore(Client client) {
    Response.Init first = client.init();
    client.ok(new Request.UuidFree(first.uuid()));
    for (Opcode request : NEED_INIT) {
      assertThat(client.call(Samples.of(request))).hasStatus(EBADRQC);
    }

    Response.Init second = client.ok(new Request.Init());

    assertThat(second.uuid()).isNotEqualTo(first.uuid());
    assertThat(second.uuid().gcid()).as("GCID").isEqualTo(client.gcid());
    assertThat(second.attr()).isEqualTo(first.attr());
    assertThat(client.call(new Request.UuidFree(first.uuid()))).hasStatus(ENOENT);
  }

  @ZhpeTest(
      id = "feature",
      rule = "FEATURE grants exactly the known features that the request names.",
      sourced = "zhpe_core.c zhpe_user_req_FEATURE")
  void knownFeatures(@Sweep({0, 1, 2, 3}) long bits, Client client) {
    assertThat(client.ok(new Request.Feature(bits)).features()).as("granted").isEqualTo(bits);
    assertThat(client.ok(new Request.Feature(0)).features()).as("granted unasked").isZero();
  }

  @ZhpeTest(
      id = "feature-unknown",
      rule = "FEATURE with an unknown bit gives EINVAL and grants nothing.",
      sourced = "zhpe_core.c zhpe_user_req_FEATURE")
  void unknownFeatures(@Sweep({2, 31, 32, 63}) int bit, Client client) {
    Reply<Response.Feature> reply =
        client.call(new Request.Feature(1L << bit | Request.Feature.MR_OVERLAP_CHECKING));

    assertThat(reply).hasStatus(EINVAL);
    assertThat(reply.body().features()).as("granted").isZero();
  }
}
