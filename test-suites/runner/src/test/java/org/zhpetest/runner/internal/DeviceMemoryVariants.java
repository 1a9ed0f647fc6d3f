package org.zhpetest.runner.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;
import org.zhpetest.harness.Placement;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.Testbed;
import org.zhpetest.harness.ZhpeSuite;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.subject.Case;
import org.zhpetest.rdma.adapter.Adapter;
import org.zhpetest.rdma.adapter.AdapterTestbed;
import org.zhpetest.rdma.adapter.DeviceMemoryStandIn;

/** Runs shipped cases of device memory on changed providers, all in one guest. */
@ZhpeSuite(value = "variants", on = DeviceMemoryVariants.Bed.class)
final class DeviceMemoryVariants {
  private static final String SUITE = "org.zhpetest.suites.verbs.DeviceMemorySuite";
  private static final String COPY_IN = "memcpy(memory->bytes + offset, from, length);";
  private static final String COPY_OUT = "memcpy(to, memory->bytes + offset, length);";
  private static final String WORDS = "offset % 4 || length % 4 ? EINVAL : 0";
  private static final String ALLOCATE = "int error = ibv_cmd_alloc_dm(";
  private static final String REGISTER = "int error = ibv_cmd_reg_dm_mr(";
  private static final String PIN = "memory->bytes + offset, length, access";
  private static final String DIFFERS = "Wrong data";
  private static final String CHANGED = "Unexpected change";

  /** A change to the provider's text, a case, and what its failure says: nothing if it passes. */
  enum Variant {
    WRITES_ONLY_AT_ZERO("dm-copy[bytes=64]", DIFFERS, COPY_IN, "if (!offset) " + COPY_IN),
    WRITES_A_WORD_MORE(
        "dm-copy[bytes=4]",
        "after the target changed",
        COPY_IN,
        COPY_IN + "if (offset) memset(memory->bytes + offset + length, 0, 4);"),
    READS_FROM_THE_START(
        "dm-copy[bytes=3968]", DIFFERS, COPY_OUT, "memcpy(to, memory->bytes, length);"),
    SHARES_ONE_STORE(
        "dm-copy-apart",
        CHANGED,
        "(off_t)memory->in_driver.handle",
        "({ static off_t first; first = first ?: memory->in_driver.handle; })"),
    WRITES_BEFORE_REFUSING(
        "dm-copy-past-end", CHANGED, "return EFAULT;", "memory->bytes[offset] = 0; return EFAULT;"),
    ROUNDS_TO_WORDS(
        "dm-copy-unaligned[part=length]", DIFFERS, WORDS, "0", COPY_IN, "length &= ~3;" + COPY_IN),
    READS_FROM_THE_WORD(
        "dm-copy-unaligned[part=offset]",
        DIFFERS,
        WORDS,
        "0",
        COPY_OUT,
        "offset &= ~3;" + COPY_OUT),
    NEVER_GIVES_BACK(
        "dm-capacity",
        "ENOMEM",
        ALLOCATE,
        "static size_t taken; if ((taken += attr->length) > capacity) return refuse(ENOMEM,"
            + " memory);"
            + ALLOCATE),
    REPORTS_TOO_LITTLE(
        "dm-capacity", "one byte more", "max_dm_size = capacity", "max_dm_size = capacity / 2"),
    TAKES_ANY_BASE(
        "dm-register", "not zero-based", REGISTER, "access |= IBV_ACCESS_ZERO_BASED;" + REGISTER),
    SHORTENS_A_REGION("dm-register", "past the end", REGISTER, "length -= offset;" + REGISTER),
    HIDES_BUSY(
        "dm-register",
        "while it is registered",
        "error = ibv_cmd_free_dm(&memory->in_driver);",
        "error = ibv_cmd_free_dm(&memory->in_driver) ? EINVAL : 0;"),
    IGNORES_THE_OFFSET("dm-traffic[op=write]", DIFFERS, PIN, "memory->bytes, length, access"),
    RECEIVES_BY_ADDRESS(
        "dm-traffic[op=send]",
        "REM_",
        "    PUT(context.ops.post_recv, post_recv);",
        "(void)post_recv;"),
    READS_A_WORD_LATE(
        "dm-traffic[op=read]",
        DIFFERS,
        "start_of(one.wr.rdma.rkey, true);",
        "start_of(one.wr.rdma.rkey, true) + (start_of(one.wr.rdma.rkey, true) ? 4 : 0);"),
    LENGTHENS_A_REGION(
        "dm-traffic-refused[fault=past-end]",
        CHANGED,
        PIN,
        "memory->bytes + offset, length + 64, access"),
    ALLOWS_ANY_WRITE(
        "dm-traffic-refused[fault=no-permission]",
        CHANGED,
        REGISTER,
        "access |= IBV_ACCESS_REMOTE_WRITE;" + REGISTER),
    COPIES_BYTES("dm-copy-unaligned[part=offset]", "", WORDS, "0"),
    HAS_ITS_OWN_ERRNO("dm-register", "", "errno = error;", "errno = EPERM;");

    final String shippedCase;
    final String failure;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> oldAndNew;

    Variant(String shippedCase, String failure, String... oldAndNew) {
      this.shippedCase = shippedCase;
      this.failure = failure;
      this.oldAndNew = List.of(oldAndNew);
    }

    private String source() {
      String source = DeviceMemoryStandIn.providerSource();
      for (int i = 0; i < oldAndNew.size(); i += 2) {
        assertThat(source).as(name()).contains(oldAndNew.get(i));
        source = source.replace(oldAndNew.get(i), oldAndNew.get(i + 1));
      }
      return source;
    }

    private String property() {
      return "variant." + name();
    }
  }

  /** The shipped testbed, whose worker is told of each variant's library. */
  public static final class Bed implements Testbed {
    private final AdapterTestbed shipped = new AdapterTestbed();

    @Override
    public Set<Class<?>> fixtureTypes() {
      return shipped.fixtureTypes();
    }

    @Override
    public Placement place(Options options) {
      Placement placement = shipped.place(options);
      for (Variant variant : Variant.values()) {
        placement.property(
            variant.property(), DeviceMemoryStandIn.buildProvider(variant.source()).toString());
      }
      return placement;
    }

    @Override
    public Object fixture(Class<?> type, Rig rig, Others others) {
      return shipped.fixture(type, rig, others);
    }
  }

  @ZhpeTest(id = "dm", rule = "The shipped case's own.", inferred = "It is a sample.")
  void run(@Sweep Variant variant, Rig rig, Adapter adapter) throws ClassNotFoundException {
    System.setProperty(DeviceMemoryStandIn.PROVIDER, System.getProperty(variant.property()));
    Class<?> suite = Class.forName(SUITE);
    Case shipped =
        Catalog.inClass(suite).stream()
            .filter(each -> each.id().equals("verbs/" + variant.shippedCase))
            .findFirst()
            .orElseThrow();
    Object[] arguments =
        Stream.concat(shipped.swept().values().stream(), Stream.of(rig, adapter)).toArray();
    ReflectionSupport.invokeMethod(
        shipped.method(), ReflectionSupport.newInstance(suite), arguments);
  }
}
