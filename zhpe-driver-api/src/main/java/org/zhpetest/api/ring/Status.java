package org.zhpetest.api.ring;

/** The statuses of a completion. They are plain numbers, since a bridge may give others. */
public final class Status {
  public static final int SUCCESS = 0x00;
  public static final int PUT_READ_ERROR = 0x01;
  public static final int BAD_COMMAND = 0x02;
  public static final int UNSUPPORTED_REQUEST = 0x82;
  public static final int MALFORMED_PACKET = 0x83;
  public static final int EXECUTION_ERROR = 0x85;
  public static final int INVALID_PERMISSION = 0x87;
  public static final int CONTAINMENT = 0x88;
  public static final int RDM_QUEUE_FULL = 0x93;
  public static final int UNSUPPORTED_SERVICE = 0x95;
  public static final int RETRIES_EXCEEDED = 0xa2;

  private Status() {}

  /** The number and its meaning. */
  public static String describe(int status) {
    String meaning =
        switch (status) {
          case SUCCESS -> "success";
          case PUT_READ_ERROR -> "PUT read error";
          case BAD_COMMAND -> "bad command";
          case UNSUPPORTED_REQUEST -> "unsupported request";
          case MALFORMED_PACKET -> "malformed packet";
          case EXECUTION_ERROR -> "packet execution error";
          case INVALID_PERMISSION -> "invalid permission";
          case CONTAINMENT -> "component containment";
          case RDM_QUEUE_FULL -> "RDM queue full";
          case UNSUPPORTED_SERVICE -> "unsupported service";
          case RETRIES_EXCEEDED -> "retries exceeded";
          default -> "unknown";
        };
    return (status >>> 4 == 0 ? "0x0" : "0x") + Integer.toHexString(status) + " (" + meaning + ")";
  }
}
