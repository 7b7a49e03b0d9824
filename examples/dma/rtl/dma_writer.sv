// dma_writer: stores the destination over the AW, W and B channels.
//
// Parameters
//   BUFFER_WORDS   Depth of the buffer that the words come from.
//
// Ports
//   start_i    Begins to write len_i bytes at addr_i. The writer must be idle, and the buffer is
//              taken to be empty.
//   abort_i    While it is high, no further burst is presented.
//   idle_o     No burst awaits its response or is still to come.
//   error_o    This cycle's response is SLVERR or DECERR.
//   pushed_i   A word has entered the buffer.
//   pop_o      Takes data_i, the oldest word in the buffer.
//
// A burst is presented once fewer than four are in flight and the buffer holds every beat of it.
// Its data follows that of the earlier bursts, whether or not AW has been accepted. Every strobe is
// set, except for the lanes before the first byte of the copy and after the last.
module dma_writer #(
    parameter int BUFFER_WORDS = 64
) (
    input logic clk,
    input logic rst_n,

    input  logic        start_i,
    input  logic [31:0] addr_i,
    input  logic [15:0] len_i,
    input  logic        abort_i,
    output logic        idle_o,
    output logic        error_o,

    input  logic        pushed_i,
    output logic        pop_o,
    input  logic [31:0] data_i,

    output logic        m_axi_awvalid,
    input  logic        m_axi_awready,
    output logic [31:0] m_axi_awaddr,
    output logic [ 7:0] m_axi_awlen,
    output logic        m_axi_wvalid,
    input  logic        m_axi_wready,
    output logic [31:0] m_axi_wdata,
    output logic [ 3:0] m_axi_wstrb,
    output logic        m_axi_wlast,
    input  logic        m_axi_bvalid,
    output logic        m_axi_bready,
    input  logic [ 1:0] m_axi_bresp
);
  localparam int COUNT_BITS = $clog2(BUFFER_WORDS + 1);
  localparam int MAX_BURSTS = 4;

  // Addresses and responses

  logic burst_valid, burst_final, issue;
  logic [31:0] burst_addr;
  logic [ 4:0] burst_beats;
  logic [ 3:0] burst_len;

  dma_splitter u_splitter (
      .clk,
      .rst_n,
      .start_i,
      .addr_i,
      .len_i,
      .valid_o(burst_valid),
      .addr_o (burst_addr),
      .beats_o(burst_beats),
      .final_o(burst_final),
      .next_i (issue)
  );
  assign burst_len = 4'(burst_beats - 5'd1);

  logic [COUNT_BITS-1:0] stock_d, stock_q;  // buffered words that no burst has claimed
  logic [2:0] in_flight_d, in_flight_q;
  logic awvalid_d, awvalid_q;
  logic [31:0] awaddr_q;
  logic [ 3:0] awlen_q;

  logic wanted, stocked, aw_free;
  assign wanted  = burst_valid && !abort_i;
  assign stocked = stock_q >= COUNT_BITS'(burst_beats);
  assign aw_free = !awvalid_q || m_axi_awready;
  assign issue   = wanted && stocked && aw_free && in_flight_q != 3'(MAX_BURSTS);

  logic [COUNT_BITS-1:0] claimed;
  assign claimed     = issue ? COUNT_BITS'(burst_beats) : '0;

  assign stock_d     = start_i ? '0 : stock_q - claimed + COUNT_BITS'(pushed_i);
  assign in_flight_d = in_flight_q + 3'(issue) - 3'(m_axi_bvalid);
  assign awvalid_d   = issue || !aw_free;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      stock_q     <= '0;
      in_flight_q <= '0;
      awvalid_q   <= 1'b0;
    end else begin
      stock_q     <= stock_d;
      in_flight_q <= in_flight_d;
      awvalid_q   <= awvalid_d;
    end
  end

  always_ff @(posedge clk) begin
    if (issue) begin
      awaddr_q <= burst_addr;
      awlen_q  <= burst_len;
    end
  end

  assign m_axi_awvalid = awvalid_q;
  assign m_axi_awaddr  = awaddr_q;
  assign m_axi_awlen   = {4'b0, awlen_q};
  assign m_axi_bready  = 1'b1;

  assign error_o       = m_axi_bvalid && m_axi_bresp[1];
  assign idle_o        = !wanted && in_flight_q == '0;

  logic unused_resp;
  assign unused_resp = m_axi_bresp[0];

  // Data

  logic sending_final, burst_sent;
  logic [3:0] sending_len;

  // The bursts whose data has yet to go out.
  dma_fifo #(
      .WIDTH(5),
      .DEPTH(MAX_BURSTS)
  ) u_unsent (
      .clk,
      .rst_n,
      .clear_i(1'b0),
      .push_i (issue),
      .data_i ({burst_final, burst_len}),
      .pop_i  (burst_sent),
      .valid_o(m_axi_wvalid),
      .data_o ({sending_final, sending_len})
  );

  logic [3:0] beat_d, beat_q;
  logic [3:0] head_strb_d, head_strb_q;  // all ones once the first beat has gone
  logic [3:0] tail_strb_d, tail_strb_q;

  logic [1:0] last_lane;
  assign last_lane   = addr_i[1:0] + len_i[1:0] - 2'd1;

  assign pop_o       = m_axi_wvalid && m_axi_wready;
  assign burst_sent  = pop_o && m_axi_wlast;

  assign beat_d      = burst_sent ? '0 : beat_q + 4'(pop_o);
  assign head_strb_d = start_i ? 4'b1111 << addr_i[1:0] : pop_o ? 4'b1111 : head_strb_q;
  assign tail_strb_d = start_i ? 4'b1111 >> (2'd3 - last_lane) : tail_strb_q;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      beat_q      <= '0;
      head_strb_q <= '0;
      tail_strb_q <= '0;
    end else begin
      beat_q      <= beat_d;
      head_strb_q <= head_strb_d;
      tail_strb_q <= tail_strb_d;
    end
  end

  assign m_axi_wdata = data_i;
  assign m_axi_wlast = beat_q == sending_len;
  assign m_axi_wstrb = sending_final && m_axi_wlast ? head_strb_q & tail_strb_q : head_strb_q;
endmodule
