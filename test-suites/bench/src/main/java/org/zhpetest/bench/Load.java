package org.zhpetest.bench;

/** What a run measures, in the JVM that has it: the zhpe driver, or an adapter. */
interface Load {
  Conditions conditions();

  /** Ends the run without a verdict if this user cannot reach it. */
  default void checkAccess() {}

  /** Gives the generator its queues. That also closes whatever was made before a failure. */
  void setUp(LoadGenerator generator, Workload workload);
}
