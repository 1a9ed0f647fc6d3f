package org.zhpetest.suites.model;

import org.zhpetest.api.ring.Operation;

/**
 * One line of a sequence. A step that makes something gives it an {@code id}, by which later steps
 * name it. A client is started, opens the device and sends INIT when a step first needs it.
 *
 * <p>The names of these records and their components are a stored format.
 */
sealed interface Step {
  /** How a request to free differs from the right one. */
  enum Flaw {
    NONE,
    USER_FLAGS,
    ADDRESS,
    LENGTH,
    ACCESS,
    ANSWER
  }

  /** How a client lets go of the device. */
  enum Ending {
    CLOSE,
    EXIT,
    KILL
  }

  /** How a command reaches the bridge. In a batch, the tail moves only with a later step. */
  enum Via {
    RING,
    BATCH,
    BUFFER
  }

  /** What is wrong with a command. */
  enum Fault {
    OPCODE,
    IMMEDIATE_LENGTH,
    ATOMIC_SIZE,
    PUT_SOURCE,
    GET_TARGET
  }

  /** What all commands have. */
  record How(int queue, Via via, boolean fence, int times) {
    boolean inRing() {
      return via != Via.BUFFER;
    }
  }

  /** Where a command or a load or store goes: bytes of an import. */
  record Far(int remote, int at, int length) {}

  /** INIT once more. */
  record Init(UuidOwner client) implements Step {}

  /** A second open by the same process. */
  record OpenAgain(UuidOwner client, boolean otherThread) implements Step {}

  /** Lets go of the device with all that it holds, and {@code busy} commands in each queue. */
  record End(UuidOwner client, Ending by, int busy) implements Step {}

  /** MR_REG. A negative offset stands for memory that is not mapped. */
  record Register(int id, UuidOwner client, int offset, int length, long access) implements Step {}

  /** MR_FREE. */
  record FreeRegion(UuidOwner client, int region, Flaw flaw) implements Step {}

  /** UUID_IMPORT. */
  record ImportUuid(UuidOwner client, UuidOwner of) implements Step {}

  /** UUID_FREE of the UUID that an owner has, or last had. */
  record FreeUuid(UuidOwner client, UuidOwner of) implements Step {}

  /** RMR_IMPORT of all of a region. */
  record ImportRegion(int id, UuidOwner client, int region, long access) implements Step {}

  /** RMR_IMPORT of one page of FAM, to which nothing is ever sent. */
  record ImportFam(int id, UuidOwner client, UuidOwner of, int page) implements Step {}

  /** RMR_FREE. */
  record FreeImport(UuidOwner client, int remote, Flaw flaw) implements Step {}

  /** XQALLOC. */
  record NewQueue(int id, UuidOwner client, int entries, int completions, long slices)
      implements Step {}

  /** XQFREE, with {@code busy} commands in flight. */
  record FreeQueue(UuidOwner client, int queue, int busy) implements Step {}

  /** RQALLOC, or with a context above 0 RQALLOC_SPECIFIC. */
  record NewInbox(int id, UuidOwner client, int entries, long slices, int context)
      implements Step {}

  /** RQFREE. */
  record FreeInbox(UuidOwner client, int inbox) implements Step {}

  /** Stops a receive queue, or starts a stopped one. */
  record Toggle(int inbox) implements Step {}

  /** Takes up to {@code count} messages. */
  record Receive(int inbox, int count) implements Step {}

  /** Opens a receive queue's poll device, polls it and acknowledges. */
  record Poll(int inbox, boolean otherThread) implements Step {}

  /** NOP. */
  record Nop(How how) implements Step {}

  /** PUT, from a local region. */
  record Put(How how, Far far, int region, int offset) implements Step {}

  /** GET, into a local region. */
  record Get(How how, Far far, int region, int offset) implements Step {}

  /** PUT_IMM. Here and elsewhere, {@code data} is the seed of the bytes. */
  record PutImmediate(How how, Far far, long data) implements Step {}

  /** GET_IMM. */
  record GetImmediate(How how, Far far) implements Step {}

  /** An atomic of 4 or 8 bytes. A CAS compares with the word's value, wrong in the bits of miss. */
  record Atomic(How how, Far far, Operation op, long operand, long miss, boolean fetch)
      implements Step {}

  /** ENQA. */
  record Send(How how, int inbox, long data) implements Step {}

  /** ENQA, with each message read before the next is sent. */
  record Ping(How how, int inbox, long data) implements Step {}

  /** A command that no bridge can run. */
  record Malformed(How how, Far far, Fault fault) implements Step {}

  /** Waits for all commands, and compares all memory. */
  record Settle() implements Step {}

  /** The client's CPU writes to its own memory. */
  record Fill(UuidOwner client, int offset, int length, long data) implements Step {}

  /** Invalidates and loads through a CPU-visible import. */
  record Load(Far far) implements Step {}

  /** Stores and commits through a CPU-visible import. */
  record Store(Far far, long data) implements Step {}
}
