package org.zhpetest.api.internal.target;

/** There is no driver to judge. The message says why; the exit status is 125. */
public class NoTargetException extends RuntimeException {
  public NoTargetException(String message) {
    super(message);
  }
}
