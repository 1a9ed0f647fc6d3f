package org.zhpetest.suites.loadstore;

import java.util.Set;
import org.zhpetest.api.raw.Access;
import org.zhpetest.harness.Need;
import org.zhpetest.harness.SweptNeeds;

/** How the CPU caches a window. */
enum CacheMode implements SweptNeeds {
  WB(0),
  WC(Access.REQ_CPU_WC),
  WT(Access.REQ_CPU_WT),
  UC(Access.REQ_CPU_UC);

  final long access;

  CacheMode(long bits) {
    this.access = Access.REQ_CPU | Access.INDIVIDUAL | bits;
  }

  @Override
  public Set<Need> needs() {
    return this == WB ? Set.of() : Set.of(Need.OTHER_CACHE_MODES);
  }
}
