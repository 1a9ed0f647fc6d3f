package org.zhpetest.api.os;

/** The advice of madvise. */
public enum Advice {
  NORMAL(0),
  RANDOM(1),
  SEQUENTIAL(2),
  WILLNEED(3),
  DONTNEED(4),
  REMOVE(9),
  DONTFORK(10),
  DOFORK(11),
  HUGEPAGE(14),
  NOHUGEPAGE(15);

  private final int number;

  Advice(int number) {
    this.number = number;
  }

  public int number() {
    return number;
  }
}
