package org.zhpetest.api.layout;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The bridge's structures, under the names that the driver's headers give them. */
public final class Hw {
  public static final int ENTRY_BYTES = 64;
  public static final int ENTRY_WORDS = 8;
  public static final int COMMAND_BUFFERS_OFFSET = 0x800;
  public static final int COMMAND_BUFFERS = 16;
  public static final int SLICES = 4;
  public static final int QUEUES_PER_SLICE = 256;
  public static final int VECTORS_PER_SLICE = 32;

  private static final List<Field> DECLARED = new CopyOnWriteArrayList<>();

  private Hw() {}

  private static Field field(String struct, String name, int byteOffset, int bit, int width) {
    Field field = new Field(struct, name, byteOffset * Byte.SIZE + bit, width);
    DECLARED.add(field);
    return field;
  }

  /** The fields of a struct that have been declared so far, in their order. */
  private static List<Field> fieldsOf(String struct) {
    return DECLARED.stream().filter(field -> field.struct().equals(struct)).toList();
  }

  /** A command. */
  public static final class Cmd {
    public static final Field OPCODE = field("zhpe_hw_wq_hdr", "opcode", 0, 0, 16);
    public static final Field INDEX = field("zhpe_hw_wq_hdr", "cmp_index", 2, 0, 16);
    public static final Field LENGTH = field("zhpe_hw_wq_dma", "len", 4, 0, 32);
    public static final Field READ_ADDRESS = field("zhpe_hw_wq_dma", "rd_addr", 8, 0, 64);
    public static final Field WRITE_ADDRESS = field("zhpe_hw_wq_dma", "wr_addr", 16, 0, 64);
    public static final Field REMOTE_ADDRESS = field("zhpe_hw_wq_imm", "rem_addr", 8, 0, 64);
    public static final Field ATOMIC_SIZE = field("zhpe_hw_wq_atomic", "size", 4, 0, 8);
    public static final Field DGCID = field("zhpe_hw_wq_enqa", "dgcid", 4, 4, 28);
    public static final Field CONTEXT = field("zhpe_hw_wq_enqa", "rspctxid", 8, 0, 24);
    public static final int DATA_OFFSET = 32;
    public static final int PAYLOAD_OFFSET = 12;
    public static final int FENCE = 0x100;
    public static final int ATOMIC_RETURN = 0x1;

    private Cmd() {}
  }

  /** A completion. */
  public static final class Cmpl {
    public static final Field VALID = field("zhpe_cq_entry", "hdr.valid", 0, 0, 1);
    public static final Field STATUS = field("zhpe_cq_entry", "hdr.status", 1, 0, 8);
    public static final Field INDEX = field("zhpe_cq_entry", "hdr.index", 2, 0, 16);
    public static final int RESULT_OFFSET = 32;

    private Cmpl() {}
  }

  /** A received message. */
  public static final class Msg {
    public static final Field VALID = field("zhpe_rdm_entry", "hdr.valid", 0, 0, 1);
    public static final Field SGCID = field("zhpe_rdm_entry", "hdr.sgcid", 0, 4, 28);
    public static final Field CONTEXT = field("zhpe_rdm_entry", "hdr.reqctxid", 4, 0, 24);
    public static final int PAYLOAD_OFFSET = 12;

    private Msg() {}
  }

  /** The registers of a command queue. */
  public static final class Xdm {
    private static final String QCM = "xdm_qcm_header";
    public static final Field COMMAND_BASE = field(QCM, "cmd_q_base_addr", 0x00, 0, 64);
    public static final Field COMPLETION_BASE = field(QCM, "cmpl_q_base_addr", 0x08, 0, 64);
    public static final Field COMMAND_SIZE = field(QCM, "cmd_q_size", 0x10, 0, 16);
    public static final Field COMPLETION_SIZE = field(QCM, "cmpl_q_size", 0x10, 32, 16);
    public static final Field PASID = field(QCM, "local_pasid", 0x18, 0, 20);
    public static final Field TRAFFIC_CLASS = field(QCM, "traffic_class", 0x18, 20, 4);
    public static final Field PRIORITY = field(QCM, "priority", 0x18, 24, 1);
    public static final Field VIRTUAL = field(QCM, "virt_addr", 0x18, 30, 1);
    public static final Field FABRIC_PASID = field(QCM, "fabric_pasid", 0x18, 32, 20);
    public static final Field MASTER_STOP = field(QCM, "master_stop", 0x20, 0, 1);
    public static final Field IN_FLIGHT = field(QCM, "active_cmd_cnt", 0x28, 0, 11);
    public static final Field ACTIVE = field(QCM, "active", 0x28, 15, 1);
    public static final Field STATUS = field(QCM, "status", 0x28, 16, 3);
    public static final Field ERROR = field(QCM, "error", 0x28, 31, 1);
    public static final Field STOP = field(QCM, "stop", 0x40, 0, 1);
    public static final Field COMMAND_TAIL = field(QCM, "cmd_q_tail_idx", 0x80, 0, 16);
    public static final Field COMMAND_HEAD = field(QCM, "cmd_q_head_idx", 0xc0, 0, 16);
    public static final Field COMPLETION_TAIL = field(QCM, "cmpl_q_tail_idx", 0x100, 0, 16);
    public static final Field TOGGLE = field(QCM, "toggle_valid", 0x100, 31, 1);
    public static final List<Field> ALL = fieldsOf(QCM);

    private Xdm() {}
  }

  /** The registers of a receive queue. */
  public static final class Rdm {
    private static final String QCM = "rdm_qcm_header";
    public static final Field BASE = field(QCM, "cmpl_q_base_addr", 0x00, 0, 64);
    public static final Field SIZE = field(QCM, "cmpl_q_size", 0x08, 0, 20);
    public static final Field PASID = field(QCM, "pasid", 0x08, 32, 20);
    public static final Field INTERRUPT_ENABLE = field(QCM, "intr_enable", 0x08, 62, 1);
    public static final Field MASTER_STOP = field(QCM, "master_stop", 0x10, 0, 1);
    public static final Field ACTIVE = field(QCM, "active", 0x18, 0, 1);
    public static final Field STOP = field(QCM, "stop", 0x40, 0, 1);
    public static final Field TAIL = field(QCM, "rcv_q_tail_idx", 0x80, 0, 20);
    public static final Field TOGGLE = field(QCM, "toggle_valid", 0x80, 31, 1);
    public static final Field HEAD = field(QCM, "rcv_q_head_idx", 0xc0, 0, 20);
    public static final List<Field> ALL = fieldsOf(QCM);

    private Rdm() {}
  }

  /** An entry of the requester ZMMU. */
  public static final class ReqPte {
    public static final Field PASID = field("req_pte", "pasid", 0, 0, 20);
    public static final Field RKEY_ENABLE = field("req_pte", "rke", 0, 23, 1);
    public static final Field DGCID = field("req_pte", "dgcid", 0, 36, 28);
    public static final Field PAGE_NUMBER = field("req_pte", "addr", 8, 12, 52);
    public static final Field RKEY = field("req_pte", "rkey", 16, 0, 32);
    public static final Field VALID = field("req_pte", "v", 24, 63, 1);

    private ReqPte() {}
  }

  /** An entry of the responder ZMMU. */
  public static final class RspPte {
    public static final Field PASID = field("rsp_pte", "pasid", 0, 0, 20);
    public static final Field RKEY_ENABLE = field("rsp_pte", "rke", 0, 23, 1);
    public static final Field ADDRESS = field("rsp_pte", "va", 8, 0, 48);
    public static final Field READ_KEY = field("rsp_pte", "ro_rkey", 16, 0, 32);
    public static final Field WRITE_KEY = field("rsp_pte", "rw_rkey", 20, 0, 32);
    public static final Field WINDOW = field("rsp_pte", "window_sz", 24, 0, 48);
    public static final Field VALID = field("rsp_pte", "v", 24, 63, 1);

    private RspPte() {}
  }

  /** A page grid of either ZMMU. */
  public static final class Grid {
    public static final Field BASE = field("page_grid", "base_addr", 0, 0, 64);
    public static final Field PAGE_COUNT = field("page_grid", "page_count", 8, 0, 18);
    public static final Field PAGE_SHIFT = field("page_grid", "page_size", 8, 24, 6);
    public static final Field FIRST_ENTRY = field("page_grid", "base_pte_idx", 12, 0, 17);

    private Grid() {}
  }
}
