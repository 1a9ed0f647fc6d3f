package org.zhpetest.suites.internal.reference;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.zhpetest.api.os.Errno;
import org.zhpetest.api.raw.Access;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Response;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.suites.internal.reference.ReferenceMemory.Range;

/**
 * One open file: its UUIDs, regions and imports. A method that returns an {@link Errno} gives the
 * status of the request that it is named after.
 */
public final class ReferenceFile {
  /** What a region or an import is found by. A region's GCID is 0. */
  private record Key(int gcid, long address, long length, long access) {
    Key {
      access &= ~Access.USER_FLAGS;
    }
  }

  final ReferenceDriver driver;
  private final Set<Uuid> importedUuids = new HashSet<>();
  private final Map<Key, Registered> regions = new LinkedHashMap<>();
  private final Map<Key, Imported> imports = new LinkedHashMap<>();
  private @Nullable Uuid uuid;

  ReferenceFile(ReferenceDriver driver) {
    this.driver = driver;
  }

  /** Null before INIT, and after the file has freed its UUID or been closed. */
  public @Nullable Uuid uuid() {
    return uuid;
  }

  public Collection<Registered> regions() {
    return regions.values();
  }

  public Collection<Imported> imports() {
    return imports.values();
  }

  public boolean hasImported(Uuid other) {
    return importedUuids.contains(other);
  }

  /** The ZMMU_ONLY region, which those without INDIVIDUAL share. */
  public Optional<Registered> sharedEntry() {
    return regions().stream().filter(region -> region.has(Access.ZMMU_ONLY)).findAny();
  }

  public Errno init() {
    return uuid == null ? Errno.OK : Errno.EBADRQC;
  }

  public void initialised(Uuid given) {
    uuid = given;
  }

  /** CHECK_INIT_STATE comes before all else. */
  public Errno afterInit(Errno status) {
    return uuid == null ? Errno.EBADRQC : status;
  }

  /** zhpe_memreg.c do_mr_reg. */
  public Errno register(Request.MrReg request, boolean mapped) {
    long access = request.access();
    boolean remote = (access & Access.REMOTE) != 0;
    boolean zmmuOnly = (access & Access.ZMMU_ONLY) != 0;
    if ((access & Access.REQ_CPU) != 0
        || (zmmuOnly && (!remote || (access & Access.LOCAL) != 0))
        || request.len() == 0) {
      return afterInit(Errno.EINVAL);
    } else if (zmmuOnly) {
      return afterInit(sharedEntry().isPresent() ? Errno.EEXIST : Errno.OK);
    } else if (!mapped) {
      return afterInit(Errno.EFAULT);
    } else if (remote && (access & Access.INDIVIDUAL) == 0 && sharedEntry().isEmpty()) {
      return afterInit(Errno.ENOENT);
    }
    boolean duplicate = regions.containsKey(new Key(0, request.vaddr(), request.len(), access));
    return afterInit(duplicate ? Errno.EEXIST : Errno.OK);
  }

  public Registered registered(Request.MrReg request, Response.MrReg answer, Range bytes) {
    Registered region = new Registered(this, request, answer, bytes);
    regions.put(new Key(0, request.vaddr(), request.len(), request.access()), region);
    return region;
  }

  /** zhpe_memreg.c zhpe_user_req_MR_FREE. */
  public Errno free(Request.MrFree request) {
    Key key = new Key(0, request.vaddr(), request.len(), request.access());
    Registered region = regions.get(key);
    if (region == null || region.responderAddressNow() != request.rspZaddr()) {
      return afterInit(Errno.ENOENT);
    }
    regions.remove(key);
    return Errno.OK;
  }

  /** zhpe_uuid.c zhpe_user_req_UUID_IMPORT, for FAM or a living process of this node. */
  public Errno importUuid(Uuid other) {
    return uuid == null ? Errno.EBADRQC : importedUuids.add(other) ? Errno.OK : Errno.EEXIST;
  }

  /** zhpe_uuid.c zhpe_user_req_UUID_FREE; {@link #freedUuid} carries it out. */
  public Errno freeUuid(Uuid other) {
    if (other.equals(uuid)) {
      return regions.isEmpty() && importedUuids.isEmpty() ? Errno.OK : Errno.EBUSY;
    } else if (!importedUuids.contains(other)) {
      return afterInit(Errno.ENOENT);
    }
    boolean inUse = imports().stream().anyMatch(each -> each.request.uuid().equals(other));
    return inUse ? Errno.EBUSY : Errno.OK;
  }

  public void freedUuid(Uuid other) {
    if (other.equals(uuid)) {
      uuid = null;
    }
    importedUuids.remove(other);
  }

  /** zhpe_memreg.c zhpe_user_req_RMR_IMPORT. */
  public Errno importMemory(Request.RmrImport request) {
    boolean valid = (request.access() & Access.REMOTE) != 0 && hasImported(request.uuid());
    return afterInit(valid ? Errno.OK : Errno.EINVAL);
  }

  public Imported imported(
      Request.RmrImport request, Response.RmrImport answer, @Nullable Registered region) {
    Imported made = new Imported(this, request, answer, region);
    Key key = new Key(request.uuid().gcid(), request.rspZaddr(), request.len(), request.access());
    imports.put(key, made);
    return made;
  }

  /** zhpe_memreg.c zhpe_user_req_RMR_FREE, which looks at no more of the UUID than its GCID. */
  public Errno free(Request.RmrFree request) {
    Key key = new Key(request.uuid().gcid(), request.rspZaddr(), request.len(), request.access());
    Imported found = imports.get(key);
    if (found == null || found.answer.reqAddr() != request.reqAddr()) {
      return afterInit(Errno.ENOENT);
    }
    imports.remove(key);
    return Errno.OK;
  }

  void tearDown(Uuid closed) {
    importedUuids.remove(closed);
    imports().removeIf(each -> each.request.uuid().equals(closed));
  }

  void release() {
    uuid = null;
    importedUuids.clear();
    regions.clear();
    imports.clear();
  }
}
