package org.zhpetest.api.raw;

/** The body of a response, with the fields of its C struct. */
public sealed interface Response {
  /** The address or offset that stands for "none". */
  long NO_ADDRESS = -1;

  /** A response that is only a header. */
  record Empty() implements Response {}

  /** INIT. The global page holds the triggered counters, and the local one the handled counters. */
  record Init(
      int magic,
      Attributes attr,
      Uuid uuid,
      long globalSharedOffset,
      int globalSharedSize,
      long localSharedOffset,
      int localSharedSize)
      implements Response {}

  /** MR_REG and MR_REG_EXT. {@code pgPs} is log2 of the responder's page size. */
  record MrReg(long rspZaddr, int pgPs, long physaddr) implements Response {}

  /** NOP. */
  record Nop(long seq) implements Response {}

  /** RMR_IMPORT. {@code offset} is where to map a CPU-visible import. */
  record RmrImport(long reqAddr, long offset, int pgPs) implements Response {}

  /** XQALLOC. */
  record XqAlloc(XqInfo info) implements Response {}

  /** RQALLOC and RQALLOC_SPECIFIC. */
  record RqAlloc(RqInfo info) implements Response {}

  /** FEATURE. */
  record Feature(long features) implements Response {}

  /** The bridge's limits. */
  record Attributes(
      int maxTxQueues,
      int maxRxQueues,
      int maxTxQlen,
      int maxRxQlen,
      long maxDmaLen,
      int numSlices) {}

  /** Where to map a queue's registers. */
  record Qcm(int size, long off) {}

  /** Where to map a ring of {@code ent} entries. */
  record Ring(int ent, int size, long off) {}

  /** A command queue. */
  record XqInfo(Qcm qcm, Ring cmdq, Ring cmplq, int slice, int queue) {}

  /** A receive queue. {@code clump} neighbouring queues share an interrupt vector. */
  record RqInfo(
      Qcm qcm, Ring cmplq, int slice, int queue, int clump, int rspctxid, int irqVector) {}
}
