// dma_reader: fetches the source over the AR and R channels.
//
// Parameters
//   BUFFER_WORDS   Depth of the buffer that the words end up in; at least 64.
//
// Ports
//   start_i    Begins to read len_i bytes at addr_i. The reader must be idle, and the buffer is
//              taken to be empty.
//   abort_i    While it is high, no further burst is presented.
//   idle_o     No burst is in flight or still to come.
//   error_o    This cycle's beat has SLVERR or DECERR.
//   valid_o    data_o is the next source word; last_o marks the last of the copy.
//   freed_i    A word has left the buffer.
//
// A burst is presented once fewer than four are in flight and the buffer has room for every beat of
// it, so R is never stalled.
module dma_reader #(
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

    output logic        valid_o,
    output logic [31:0] data_o,
    output logic        last_o,
    input  logic        freed_i,

    output logic        m_axi_arvalid,
    input  logic        m_axi_arready,
    output logic [31:0] m_axi_araddr,
    output logic [ 7:0] m_axi_arlen,
    input  logic        m_axi_rvalid,
    output logic        m_axi_rready,
    input  logic [31:0] m_axi_rdata,
    input  logic [ 1:0] m_axi_rresp,
    input  logic        m_axi_rlast
);
  localparam int COUNT_BITS = $clog2(BUFFER_WORDS + 1);
  localparam logic [2:0] MAX_BURSTS = 3'd4;

  // One word is set aside, as the aligner may put out one more than it takes in.
  localparam logic [COUNT_BITS-1:0] ALL_ROOM = COUNT_BITS'(BUFFER_WORDS - 1);

  logic burst_valid, issue, unused_final;
  logic [31:0] burst_addr;
  logic [ 4:0] burst_beats;

  dma_splitter u_splitter (
      .clk,
      .rst_n,
      .start_i,
      .addr_i,
      .len_i,
      .valid_o(burst_valid),
      .addr_o (burst_addr),
      .beats_o(burst_beats),
      .final_o(unused_final),
      .next_i (issue)
  );

  logic [COUNT_BITS-1:0] room_d, room_q;  // buffer words that no burst has claimed
  logic [2:0] in_flight_d, in_flight_q;
  logic arvalid_d, arvalid_q;
  logic [31:0] araddr_q;
  logic [ 3:0] arlen_q;

  logic wanted, fits, ar_free, retire;
  assign wanted  = burst_valid && !abort_i;
  assign fits    = room_q >= COUNT_BITS'(burst_beats);
  assign ar_free = !arvalid_q || m_axi_arready;
  assign issue   = wanted && fits && ar_free && in_flight_q != MAX_BURSTS;
  assign retire  = m_axi_rvalid && m_axi_rlast;

  logic [COUNT_BITS-1:0] claimed;
  assign claimed     = issue ? COUNT_BITS'(burst_beats) : '0;

  assign room_d      = start_i ? ALL_ROOM : room_q - claimed + COUNT_BITS'(freed_i);
  assign in_flight_d = in_flight_q + 3'(issue) - 3'(retire);
  assign arvalid_d   = issue || !ar_free;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      room_q      <= ALL_ROOM;
      in_flight_q <= '0;
      arvalid_q   <= 1'b0;
    end else begin
      room_q      <= room_d;
      in_flight_q <= in_flight_d;
      arvalid_q   <= arvalid_d;
    end
  end

  always_ff @(posedge clk) begin
    if (issue) begin
      araddr_q <= burst_addr;
      arlen_q  <= 4'(burst_beats - 5'd1);
    end
  end

  assign m_axi_arvalid = arvalid_q;
  assign m_axi_araddr  = araddr_q;
  assign m_axi_arlen   = {4'b0, arlen_q};
  assign m_axi_rready  = 1'b1;

  assign valid_o       = m_axi_rvalid;
  assign data_o        = m_axi_rdata;
  assign last_o        = m_axi_rlast && in_flight_q == 3'd1 && !burst_valid;
  assign error_o       = m_axi_rvalid && m_axi_rresp[1];
  assign idle_o        = !wanted && in_flight_q == '0;

  logic unused_resp;
  assign unused_resp = m_axi_rresp[0];
endmodule
