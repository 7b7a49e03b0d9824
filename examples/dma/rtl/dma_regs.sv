// dma_regs: the register file. The header of dma has the map.
//
// Ports
//   write_*      A write, made at the edge where write_i is high.
//   read_*       A combinational look-up.
//   *_error_o    The offset is not mapped.
//   src_o, dst_o, len_o
//                SRC, DST and LEN as they stand.
//   start_o      High in the cycle of a write that sets START while busy_i is low.
//   busy_i       Read back as BUSY.
//   set_*_i      Set DONE, RD_ERR and WR_ERR. Setting wins over clearing.
//   irq_o        DONE && IRQ_EN.
module dma_regs (
    input logic clk,
    input logic rst_n,

    input  logic        write_i,
    input  logic [11:0] write_offset_i,
    input  logic [31:0] write_data_i,
    input  logic [ 3:0] write_strb_i,
    output logic        write_error_o,
    input  logic [11:0] read_offset_i,
    output logic [31:0] read_data_o,
    output logic        read_error_o,

    output logic [31:0] src_o,
    output logic [31:0] dst_o,
    output logic [15:0] len_o,
    output logic        start_o,
    input  logic        busy_i,
    input  logic        set_done_i,
    input  logic        set_rd_err_i,
    input  logic        set_wr_err_i,
    output logic        irq_o
);
  localparam logic [11:0] SRC = 12'h000;
  localparam logic [11:0] DST = 12'h004;
  localparam logic [11:0] LEN = 12'h008;
  localparam logic [11:0] CTRL = 12'h00C;
  localparam logic [11:0] STATUS = 12'h010;

  logic [31:0] src_d, src_q, dst_d, dst_q;
  logic [15:0] len_d, len_q;
  logic irq_en_d, irq_en_q;
  logic [3:1] flags_d, flags_q;  // WR_ERR, RD_ERR and DONE, at their places in STATUS

  // A write keeps the bits in keep and sets those in ones.
  logic [31:0] keep, ones;
  assign keep = ~{
    {8{write_strb_i[3]}}, {8{write_strb_i[2]}}, {8{write_strb_i[1]}}, {8{write_strb_i[0]}}
  };
  assign ones = write_data_i & ~keep;

  logic write_src, write_dst, write_len, write_ctrl, write_status;
  assign write_src    = write_i && write_offset_i == SRC;
  assign write_dst    = write_i && write_offset_i == DST;
  assign write_len    = write_i && write_offset_i == LEN;
  assign write_ctrl   = write_i && write_offset_i == CTRL;
  assign write_status = write_i && write_offset_i == STATUS;

  logic [3:1] cleared;
  assign cleared  = write_status ? ones[3:1] : '0;

  assign src_d    = write_src ? (src_q & keep) | ones : src_q;
  assign dst_d    = write_dst ? (dst_q & keep) | ones : dst_q;
  assign len_d    = write_len ? (len_q & keep[15:0]) | ones[15:0] : len_q;
  assign irq_en_d = write_ctrl ? (irq_en_q & keep[1]) | ones[1] : irq_en_q;
  assign flags_d  = (flags_q & ~cleared) | {set_wr_err_i, set_rd_err_i, set_done_i};

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      src_q    <= '0;
      dst_q    <= '0;
      len_q    <= '0;
      irq_en_q <= 1'b0;
      flags_q  <= '0;
    end else begin
      src_q    <= src_d;
      dst_q    <= dst_d;
      len_q    <= len_d;
      irq_en_q <= irq_en_d;
      flags_q  <= flags_d;
    end
  end

  always_comb begin
    case (read_offset_i)
      SRC:     read_data_o = src_q;
      DST:     read_data_o = dst_q;
      LEN:     read_data_o = {16'b0, len_q};
      CTRL:    read_data_o = {30'b0, irq_en_q, 1'b0};
      STATUS:  read_data_o = {28'b0, flags_q, busy_i};
      default: read_data_o = '0;
    endcase
  end

  assign write_error_o = write_offset_i > STATUS;
  assign read_error_o  = read_offset_i > STATUS;

  assign src_o         = src_q;
  assign dst_o         = dst_q;
  assign len_o         = len_q;
  assign start_o       = write_ctrl && ones[0] && !busy_i;
  assign irq_o         = flags_q[1] && irq_en_q;
endmodule
