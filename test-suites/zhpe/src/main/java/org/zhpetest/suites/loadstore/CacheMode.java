package org.zhpetest.suites.loadstore;

import org.zhpetest.api.raw.Access;

/** How the CPU caches a window. */
enum CacheMode {
  WB(0),
  WC(Access.REQ_CPU_WC),
  WT(Access.REQ_CPU_WT),
  UC(Access.REQ_CPU_UC);

  final long access;

  CacheMode(long bits) {
    this.access = Access.REQ_CPU | Access.INDIVIDUAL | bits;
  }
}
