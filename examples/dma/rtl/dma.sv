// dma: copies LEN bytes from SRC to DST, at any byte alignment.
//
// Ports
//   clk        Everything happens at its rising edge.
//   rst_n      Synchronous reset, active low. One edge is enough.
//   irq        STATUS.DONE && CTRL.IRQ_EN, with no further delay.
//   s_axil_*   AXI4-Lite subordinate for the registers: 16-bit address, 32-bit data.
//   m_axi_*    AXI4 manager for the copy: 32-bit address, 32-bit data, 4-bit ID.
//   No output depends combinationally on an input.
//
// Registers. All reset to zero. Bits in no field read as zero and ignore writes.
//   0x00 SRC     [31:0]         rw   First byte to read.
//   0x04 DST     [31:0]         rw   First byte to write.
//   0x08 LEN     [15:0]         rw   Bytes to copy.
//   0x0C CTRL    [0]    START   wo   Writing one starts a copy, unless BUSY. Reads as zero.
//                [1]    IRQ_EN  rw   Lets DONE raise irq.
//   0x10 STATUS  [0]    BUSY    ro   A copy is under way.
//                [1]    DONE    w1c  A copy has ended, with or without an error.
//                [2]    RD_ERR  w1c  A read beat had SLVERR or DECERR.
//                [3]    WR_ERR  w1c  A write burst had SLVERR or DECERR.
//
//   Address bits [11:2] select the register and the rest are ignored. Any other offset gives
//   SLVERR, reads as zero and changes nothing. A write changes only the bytes that wstrb selects,
//   at the edge that raises bvalid. AW and W may come in either order. A flag that is set and
//   cleared at the same edge ends up set. START does not clear the flags.
//
// A copy
//   BUSY rises at the edge where START is written. SRC, DST and LEN are sampled there, so they may
//   be rewritten during the copy. BUSY falls and DONE rises one edge after the handshake of the
//   last response. With LEN = 0 they do so one edge after START, and m_axi stays idle.
//
//   Bursts are INCR, with ID 0, four bytes a beat and a word-aligned address. They go in address
//   order, each as long as these limits allow: 16 beats, the next 4 KiB boundary, the end of the
//   copy. Reads cover exactly the words that hold source bytes, and write strobes exactly the
//   destination bytes. If source and destination overlap, the bytes written are unspecified.
//
//   Up to four read bursts and four write bursts are in flight. A read is requested only when the
//   64-word buffer has room for all of it, and a write only when all its data is in the buffer.
//   So rready and bready are always high, wvalid never drops within a burst or waits for awready,
//   and a memory that serves one burst at a time cannot deadlock. Without stalls, a long copy moves
//   one word a cycle.
//
// Errors
//   RD_ERR or WR_ERR is set at the handshake of the response, and no burst is presented after that
//   edge. Bursts already presented run to their end, then DONE rises as usual.
//
//   What is written is therefore a prefix of the destination: a whole number of bursts, perhaps
//   none, all with correct data. How many depends on timing, but no byte from a failed read beat or
//   a later one is ever written. The next copy is unaffected.
module dma (
    input  logic clk,
    input  logic rst_n,
    output logic irq,

    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [15:0] s_axil_awaddr,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [ 1:0] s_axil_bresp,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [15:0] s_axil_araddr,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,

    output logic        m_axi_awvalid,
    input  logic        m_axi_awready,
    output logic [ 3:0] m_axi_awid,
    output logic [31:0] m_axi_awaddr,
    output logic [ 7:0] m_axi_awlen,
    output logic [ 2:0] m_axi_awsize,
    output logic [ 1:0] m_axi_awburst,
    output logic        m_axi_wvalid,
    input  logic        m_axi_wready,
    output logic [31:0] m_axi_wdata,
    output logic [ 3:0] m_axi_wstrb,
    output logic        m_axi_wlast,
    input  logic        m_axi_bvalid,
    output logic        m_axi_bready,
    input  logic [ 3:0] m_axi_bid,
    input  logic [ 1:0] m_axi_bresp,
    output logic        m_axi_arvalid,
    input  logic        m_axi_arready,
    output logic [ 3:0] m_axi_arid,
    output logic [31:0] m_axi_araddr,
    output logic [ 7:0] m_axi_arlen,
    output logic [ 2:0] m_axi_arsize,
    output logic [ 1:0] m_axi_arburst,
    input  logic        m_axi_rvalid,
    output logic        m_axi_rready,
    input  logic [ 3:0] m_axi_rid,
    input  logic [31:0] m_axi_rdata,
    input  logic [ 1:0] m_axi_rresp,
    input  logic        m_axi_rlast
);
  localparam int BUFFER_WORDS = 64;
  localparam logic [2:0] SIZE_WORD = 3'd2;
  localparam logic [1:0] BURST_INCR = 2'b01;

  assign m_axi_awid    = '0;
  assign m_axi_awsize  = SIZE_WORD;
  assign m_axi_awburst = BURST_INCR;
  assign m_axi_arid    = '0;
  assign m_axi_arsize  = SIZE_WORD;
  assign m_axi_arburst = BURST_INCR;

  // With one ID, responses come in order.
  logic unused_ids;
  assign unused_ids = ^{m_axi_bid, m_axi_rid};

  // Control

  logic [31:0] src, dst;
  logic [15:0] len;
  logic start, done, read_idle, write_idle, read_error, write_error;
  logic busy_d, busy_q, abort_d, abort_q;

  assign done    = busy_q && read_idle && write_idle;
  assign busy_d  = start || (busy_q && !done);
  assign abort_d = !start && (abort_q || read_error || write_error);

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      busy_q  <= 1'b0;
      abort_q <= 1'b0;
    end else begin
      busy_q  <= busy_d;
      abort_q <= abort_d;
    end
  end

  // Registers

  logic reg_write, reg_write_error, reg_read_error;
  logic [11:0] reg_write_offset, reg_read_offset;
  logic [31:0] reg_write_data, reg_read_data;
  logic [3:0] reg_write_strb;

  dma_axil u_axil (
      .clk,
      .rst_n,
      .s_axil_awvalid,
      .s_axil_awready,
      .s_axil_awaddr,
      .s_axil_wvalid,
      .s_axil_wready,
      .s_axil_wdata,
      .s_axil_wstrb,
      .s_axil_bvalid,
      .s_axil_bready,
      .s_axil_bresp,
      .s_axil_arvalid,
      .s_axil_arready,
      .s_axil_araddr,
      .s_axil_rvalid,
      .s_axil_rready,
      .s_axil_rdata,
      .s_axil_rresp,
      .write_o       (reg_write),
      .write_offset_o(reg_write_offset),
      .write_data_o  (reg_write_data),
      .write_strb_o  (reg_write_strb),
      .write_error_i (reg_write_error),
      .read_offset_o (reg_read_offset),
      .read_data_i   (reg_read_data),
      .read_error_i  (reg_read_error)
  );

  dma_regs u_regs (
      .clk,
      .rst_n,
      .write_i       (reg_write),
      .write_offset_i(reg_write_offset),
      .write_data_i  (reg_write_data),
      .write_strb_i  (reg_write_strb),
      .write_error_o (reg_write_error),
      .read_offset_i (reg_read_offset),
      .read_data_o   (reg_read_data),
      .read_error_o  (reg_read_error),
      .src_o         (src),
      .dst_o         (dst),
      .len_o         (len),
      .start_o       (start),
      .busy_i        (busy_q),
      .set_done_i    (done),
      .set_rd_err_i  (read_error),
      .set_wr_err_i  (write_error),
      .irq_o         (irq)
  );

  // Data path: reader, aligner, buffer, writer

  logic read_valid, read_last, push, pop;
  logic [31:0] read_data, push_data, pop_data;
  logic unused_buffer_valid;

  dma_reader #(
      .BUFFER_WORDS(BUFFER_WORDS)
  ) u_reader (
      .clk,
      .rst_n,
      .start_i(start),
      .addr_i (src),
      .len_i  (len),
      .abort_i(abort_q),
      .idle_o (read_idle),
      .error_o(read_error),
      .valid_o(read_valid),
      .data_o (read_data),
      .last_o (read_last),
      .freed_i(pop),
      .m_axi_arvalid,
      .m_axi_arready,
      .m_axi_araddr,
      .m_axi_arlen,
      .m_axi_rvalid,
      .m_axi_rready,
      .m_axi_rdata,
      .m_axi_rresp,
      .m_axi_rlast
  );

  dma_aligner u_aligner (
      .clk,
      .rst_n,
      .start_i   (start),
      .src_lane_i(src[1:0]),
      .dst_lane_i(dst[1:0]),
      .len_i     (len[1:0]),
      .valid_i   (read_valid),
      .data_i    (read_data),
      .last_i    (read_last),
      .valid_o   (push),
      .data_o    (push_data)
  );

  dma_fifo #(
      .WIDTH(32),
      .DEPTH(BUFFER_WORDS)
  ) u_buffer (
      .clk,
      .rst_n,
      .clear_i(start),
      .push_i (push),
      .data_i (push_data),
      .pop_i  (pop),
      .valid_o(unused_buffer_valid),
      .data_o (pop_data)
  );

  dma_writer #(
      .BUFFER_WORDS(BUFFER_WORDS)
  ) u_writer (
      .clk,
      .rst_n,
      .start_i (start),
      .addr_i  (dst),
      .len_i   (len),
      .abort_i (abort_q),
      .idle_o  (write_idle),
      .error_o (write_error),
      .pushed_i(push),
      .pop_o   (pop),
      .data_i  (pop_data),
      .m_axi_awvalid,
      .m_axi_awready,
      .m_axi_awaddr,
      .m_axi_awlen,
      .m_axi_wvalid,
      .m_axi_wready,
      .m_axi_wdata,
      .m_axi_wstrb,
      .m_axi_wlast,
      .m_axi_bvalid,
      .m_axi_bready,
      .m_axi_bresp
  );
endmodule
