package org.zhpetest.api.internal.target;

/** A user's option or file is wrong. The message says which, and why; the exit status is 2. */
public final class BadInputException extends IllegalArgumentException {
  public BadInputException(String message) {
    super(message);
  }
}
