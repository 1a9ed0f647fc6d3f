package org.zhpetest.suites.model;

import java.util.List;

/** Who has a UUID: the test's own process, two children, and FAM modules that need not exist. */
enum UuidOwner {
  A,
  B,
  C,
  FAM_1,
  FAM_2,
  FAM_3,
  FAM_4;

  static final List<UuidOwner> CLIENTS = List.of(A, B, C);
  static final List<UuidOwner> MODULES = List.of(FAM_1, FAM_2, FAM_3, FAM_4);

  boolean isClient() {
    return CLIENTS.contains(this);
  }
}
