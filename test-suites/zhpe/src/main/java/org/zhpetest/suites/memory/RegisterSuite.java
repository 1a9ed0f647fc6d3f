package org.zhpetest.suites.memory;

import static org.zhpetest.api.os.Errno.EEXIST;
import static org.zhpetest.api.os.Errno.EFAULT;
import static org.zhpetest.api.os.Errno.EINVAL;
import static org.zhpetest.api.os.Errno.ENOENT;
import static org.zhpetest.api.os.Errno.ENOMEM;
import static org.zhpetest.api.os.Memory.PAGE_BYTES;
import static org.zhpetest.api.raw.Response.NO_ADDRESS;
import static org.zhpetest.harness.ZhpeAssertions.assertThat;
import static org.zhpetest.suites.internal.Registration.EXPORTED;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.zhpetest.api.os.MapFlag;
import org.zhpetest.api.os.Memory;
import org.zhpetest.api.os.Protection;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.harness.Client;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.suites.internal.Addresses;
import org.zhpetest.suites.internal.Registration;

/** The arguments of MR_REG, MR_REG_EXT and MR_FREE. */
@Tag("memory")
@ZhpeSuite("memory")
final class RegisterSuite {
  /** A field of MR_FREE. */
  enum Field {
    VADDR,
    LEN,
    ACCESS,
    RSP_ZADDR
  }

  /** The three ways in which a region is found when it is freed. */
  enum Kind {
    LOCAL(Access.LOCAL),
    EXPORTED(Registration.EXPORTED),
    ZMMU_ONLY(Registration.ZMMU_ONLY);

    final long access;

    Kind(long access) {
      this.access = access;
    }
  }

  @ZhpeTest(
      id = "register",
      rule = "A region can be registered, freed once, and registered again.",
      sourced = "zhpe_memreg.c zhpe_user_req_MR_FREE")
  void basicCycle(@Sweep Kind kind, Rig rig, Client client) {
    Memory page = rig.memory(PAGE_BYTES);

    for (int round = 0; round < 2; round++) {
      Registration region = Registration.of(client, page, kind.access);
      assertThat(client.call(region.free())).succeeded();
      assertThat(client.call(region.free())).hasStatus(ENOENT);
    }
  }

  @ZhpeTest(
      id = "register-access",
      rule =
          "Only remote access gives a responder address, and it needs INDIVIDUAL or else gives"
              + " ENOENT.",
      sourced = "zhpe_memreg.c do_mr_reg")
  void everyAccess(@Sweep boolean individual, Rig rig, Client client) {
    long vaddr = rig.memory(PAGE_BYTES).address();
    List<Registration> regions = new ArrayList<>();

    for (long bits = 0; bits <= (Access.LOCAL | Access.REMOTE); bits++) {
      long access = bits | (individual ? Access.INDIVIDUAL : 0);
      boolean remote = (bits & Access.REMOTE) != 0;
      if (remote && !individual) {
        assertThat(client.call(new Request.MrReg(vaddr, PAGE_BYTES, access))).hasStatus(ENOENT);
        continue;
      }
      Registration region = Registration.of(client, vaddr, PAGE_BYTES, access);
      assertThat(region.rspZaddr() != NO_ADDRESS).as("%s has an address", region).isEqualTo(remote);
      assertThat(region.pgPs() != 0).as("%s has a page size", region).isEqualTo(remote);
      regions.add(region);
    }
    regions.forEach(region -> assertThat(client.call(region.free())).succeeded());
  }

  @ZhpeTest(
      id = "register-cpu-visible",
      rule = "MR_REG with REQ_CPU gives EINVAL, before the memory is looked at.",
      sourced = "zhpe_memreg.c do_mr_reg")
  void cpuVisible(@Sweep Kind kind, Rig rig, Client client) {
    for (long vaddr : List.of(rig.memory(PAGE_BYTES).address(), Addresses.vacant(rig))) {
      assertThat(client.call(new Request.MrReg(vaddr, PAGE_BYTES, kind.access | Access.REQ_CPU)))
          .hasStatus(EINVAL);
    }
  }

  @ZhpeTest(
      id = "register-duplicate",
      rule =
          "Registering the same address, length and access again gives EEXIST and adds no"
              + " reference.",
      sourced = "zhpe_memreg.c do_mr_reg")
  void duplicate(@Sweep Kind kind, Rig rig, Client client) {
    Registration region = Registration.of(client, rig.memory(PAGE_BYTES), kind.access);

    assertThat(client.call(region.request())).hasStatus(EEXIST);
    assertThat(client.call(new Request.MrRegExt(region.vaddr(), region.len(), kind.access, 0)))
        .hasStatus(EEXIST);

    assertThat(client.call(region.free())).succeeded();
    assertThat(client.call(region.free())).hasStatus(ENOENT);
  }

  @ZhpeTest(
      id = "register-overlapping",
      rule = "Regions that overlap but differ in address, length or access are separate.",
      sourced = "zhpe_memreg.c umem_cmp")
  void overlapping(Rig rig, Client client) {
    long start = rig.memory(3 * PAGE_BYTES).address();
    List<Registration> regions = new ArrayList<>();
    for (long offset : List.of(0L, 1L, PAGE_BYTES)) {
      for (long length : List.of(1L, PAGE_BYTES, 2 * PAGE_BYTES)) {
        for (long access : List.of(EXPORTED, EXPORTED | Access.GET)) {
          regions.add(Registration.of(client, start + offset, length, access));
        }
      }
    }
    assertThat(regions).extracting(Registration::rspZaddr).doesNotHaveDuplicates();

    Collections.shuffle(regions, new Random(rig.random().nextLong()));
    for (Registration region : regions) {
      assertThat(client.call(region.free())).succeeded();
      assertThat(client.call(region.free())).hasStatus(ENOENT);
    }
  }

  @ZhpeTest(
      id = "register-user-flags",
      rule = "The three user flags are no part of a region's identity.",
      sourced = "zhpe_memreg.c do_mr_reg")
  void userFlags(@Sweep({4, 5, 6}) int bit, Rig rig, Client client) {
    long flag = 1L << bit;
    long otherFlags = Access.USER_FLAGS & ~flag;
    Registration region = Registration.of(client, rig.memory(PAGE_BYTES), EXPORTED | flag);

    assertThat(client.call(new Request.MrReg(region.vaddr(), region.len(), EXPORTED)))
        .hasStatus(EEXIST);
    Request.MrFree free =
        new Request.MrFree(region.vaddr(), region.len(), EXPORTED | otherFlags, region.rspZaddr());
    assertThat(client.call(free)).succeeded();
  }

  @ZhpeTest(
      id = "register-empty",
      rule = "A region of no pages, or of 2^32 or more, gives EINVAL.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void empty(Rig rig, Client client) {
    long vaddr = rig.memory(PAGE_BYTES).address();

    assertThat(client.call(new Request.MrReg(vaddr, 0, Access.LOCAL))).hasStatus(EINVAL);
    // A limit on locked memory is checked first.
    Request.MrReg huge = new Request.MrReg(Addresses.vacant(rig), PAGE_BYTES << 32, Access.LOCAL);
    assertThat(client.call(huge).status()).isIn(EINVAL, ENOMEM);
  }

  @ZhpeTest(
      id = "register-overflow",
      rule = "A region whose end, or the end of whose last page, wraps round gives EINVAL.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void overflow(@Sweep Kind kind, Rig rig, Client client) {
    long vaddr = rig.memory(PAGE_BYTES).address();

    assertThat(client.call(new Request.MrReg(vaddr, -1, kind.access))).hasStatus(EINVAL);
    assertThat(client.call(new Request.MrReg(-PAGE_BYTES, PAGE_BYTES, kind.access)))
        .hasStatus(EINVAL);
    assertThat(client.call(new Request.MrReg(-PAGE_BYTES, 1, kind.access))).hasStatus(EINVAL);
  }

  @ZhpeTest(
      id = "free-mismatch",
      rule = "MR_FREE with any one field wrong gives ENOENT and frees nothing.",
      sourced = "zhpe_memreg.c zhpe_user_req_MR_FREE")
  void freeMismatch(@Sweep Kind kind, @Sweep Field wrong, Rig rig, Client client) {
    Registration region = Registration.of(client, rig.memory(PAGE_BYTES), kind.access);

    // Both halves of each field count, but for the upper half of access.
    List<Long> accessBits = List.of(Access.GET, Access.PUT_REMOTE, Access.INDIVIDUAL);
    for (long error : wrong == Field.ACCESS ? accessBits : List.of(1L, 1L << 32)) {
      Request.MrFree request =
          new Request.MrFree(
              region.vaddr() ^ (wrong == Field.VADDR ? error : 0),
              region.len() ^ (wrong == Field.LEN ? error : 0),
              region.access() ^ (wrong == Field.ACCESS ? error : 0),
              region.rspZaddr() ^ (wrong == Field.RSP_ZADDR ? error : 0));
      assertThat(client.call(request)).hasStatus(ENOENT);
    }
    assertThat(client.call(region.free())).succeeded();
  }

  @ZhpeTest(
      id = "register-ext",
      rule = "MR_REG_EXT registers as MR_REG does, and leaves its counter alone.",
      sourced = "zhpe_memreg.c zhpe_user_req_MR_REG_EXT")
  void withCounter(@Sweep boolean counted, Rig rig, Client client) {
    Memory counter = rig.memory(PAGE_BYTES);
    counter.putLong(0, 6);
    Registration plain = Registration.of(client, rig.memory(PAGE_BYTES), EXPORTED);
    client.ok(plain.free());

    long address = counted ? counter.address() : 0;
    Response.MrReg answer =
        client.ok(new Request.MrRegExt(plain.vaddr(), plain.len(), EXPORTED, address));

    assertThat(answer.pgPs()).as("pg_ps").isEqualTo(plain.pgPs());
    assertThat(client.call(plain.request())).hasStatus(EEXIST);
    Request.MrFree free =
        new Request.MrFree(plain.vaddr(), plain.len(), EXPORTED, answer.rspZaddr());
    assertThat(client.call(free)).succeeded();
    assertThat(counter.getLong(0)).as("the counter").isEqualTo(6);
  }

  @ZhpeTest(
      id = "register-ext-bad-counter",
      rule =
          "MR_REG_EXT gives EFAULT for a counter that cannot be written, before it checks the"
              + " length.",
      sourced = "zhpe_memreg.c zhpe_umem_get")
  void withBadCounter(Rig rig, Client client) {
    long vaddr = rig.memory(PAGE_BYTES).address();
    Memory readOnly = rig.memory(0, PAGE_BYTES, Protection.READ_ONLY, Set.of(MapFlag.PRIVATE));

    for (long counter : List.of(readOnly.address(), Addresses.vacant(rig))) {
      for (long length : List.of(PAGE_BYTES, 0L)) {
        assertThat(client.call(new Request.MrRegExt(vaddr, length, Access.PUT, counter)))
            .hasStatus(EFAULT);
      }
    }
    assertThat(client.call(new Request.MrReg(vaddr, PAGE_BYTES, Access.PUT))).succeeded();
  }

  @ZhpeTest(
      id = "close-frees-regions",
      rule = "Regions do not outlive the open that registered them.",
      sourced = "zhpe_memreg.c zhpe_umem_free_all")
  void release(@Sweep Kind kind, Rig rig, Client client) {
    Registration region = Registration.of(client, rig.memory(PAGE_BYTES), kind.access);
    client.close();

    Client next = new Client(rig);

    assertThat(next.call(region.free())).hasStatus(ENOENT);
    assertThat(next.call(region.request())).succeeded();
  }
}
