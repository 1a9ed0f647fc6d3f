package org.zhpetest.runner.internal.replay;

/** A number that is known only while a case plays. */
interface Value {
  long in(Bindings bindings);

  /** A value that needs no bindings, so that its range can be checked before anything plays. */
  record Constant(long number) implements Value {
    @Override
    public long in(Bindings bindings) {
      return number;
    }
  }

  /** Small numbers in decimal, and the others in hex. */
  static String format(long number) {
    return number >= -1 && number < 1 << 12
        ? Long.toString(number)
        : "0x" + Long.toHexString(number);
  }
}
