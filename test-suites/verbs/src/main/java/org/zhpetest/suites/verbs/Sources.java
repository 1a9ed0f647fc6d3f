package org.zhpetest.suites.verbs;

/** Where the expectations that many tests share are stated. */
final class Sources {
  /** The software transport of Intel's adapters: a statement of the rules that is not rxe's. */
  static final String TRANSPORT = "Linux rdmavt/qp.c rvt_ruc_loopback";

  static final String POST_SEND = "ibv_post_send(3)";
  static final String BUILDERS = "ibv_wr_post(3)";
  static final String POST_RECV = "ibv_post_recv(3)";
  static final String POLL_CQ = "ibv_poll_cq(3)";
  static final String MODIFY_QP = "ibv_modify_qp(3)";
  static final String REG_MR = "ibv_reg_mr(3)";

  private Sources() {}
}
