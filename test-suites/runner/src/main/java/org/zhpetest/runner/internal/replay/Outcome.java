package org.zhpetest.runner.internal.replay;

import java.util.OptionalLong;
import org.zhpetest.api.internal.Abi;
import org.zhpetest.api.internal.Struct;
import org.zhpetest.api.os.Errno;

/** What the target did at a step. {@code toString} spells it as an answer would. */
sealed interface Outcome {
  Word OK = new Word("ok");
  Word EMPTY = new Word("empty");
  Word IN = new Word("in");
  Word NONE = new Word("none");
  Word FAULT = new Word("fault");

  /** A one-word answer. */
  record Word(String word) implements Outcome {
    @Override
    public String toString() {
      return word;
    }
  }

  /** A system call failed. */
  record Failure(int errno) implements Outcome {
    static Failure of(Errno errno) {
      return new Failure(errno.number());
    }

    @Override
    public String toString() {
      return "errno " + ErrnoNames.name(errno);
    }
  }

  /** A load's result, and where in the device it came from if not from a buffer. */
  record Loaded(long number, OptionalLong deviceOffset) implements Outcome {
    @Override
    public String toString() {
      return Value.format(number);
    }
  }

  /** Something that the format has no answer for, because no correct driver does it. */
  record Violation(String what) implements Outcome {
    @Override
    public String toString() {
      return what;
    }
  }

  /** A response with a correct header. */
  final class Packet implements Outcome {
    final Abi decodedAs;
    final byte[] request;
    final byte[] bytes;

    Packet(Abi decodedAs, byte[] request, byte[] bytes) {
      this.decodedAs = decodedAs;
      this.request = request;
      this.bytes = bytes;
    }

    int status() {
      return (int) Abi.STATUS.get(bytes);
    }

    int size() {
      return bytes.length;
    }

    boolean reaches(Struct.Member field) {
      return field.offset() + field.size() <= bytes.length;
    }

    @Override
    public String toString() {
      return ErrnoNames.status(status()) + " size=" + size();
    }
  }
}
