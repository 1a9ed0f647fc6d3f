package org.zhpetest.api.raw;

/** The driver or the bridge answered in a form that no correct one would. */
public final class ProtocolException extends RuntimeException {
  public ProtocolException(String message) {
    super(message);
  }
}
