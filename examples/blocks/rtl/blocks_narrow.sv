// blocks_narrow: an AXI4-Stream converter from four bytes to one.
//
// Kept bytes come out lowest lane first, and null bytes are dropped. tlast goes with the last kept
// byte of its transfer. A transfer with no kept byte vanishes, unless it has tlast: then it comes
// out as one null byte with tlast. s_wide_tready depends combinationally on m_byte_tready.
module blocks_narrow (
    input  logic clk,
    input  logic rst_n,

    input  logic        s_wide_tvalid,
    output logic        s_wide_tready,
    input  logic [31:0] s_wide_tdata,
    input  logic [ 3:0] s_wide_tkeep,
    input  logic        s_wide_tlast,

    output logic        m_byte_tvalid,
    input  logic        m_byte_tready,
    output logic [ 7:0] m_byte_tdata,
    output logic        m_byte_tkeep,
    output logic        m_byte_tlast
);
  logic [31:0] data_q;
  logic [3:0] keep_d, keep_q;  // The lanes still to send.
  logic [1:0] lane;
  logic last_q, ending;

  assign lane   = keep_q[0] ? 2'd0 : keep_q[1] ? 2'd1 : keep_q[2] ? 2'd2 : 2'd3;
  assign keep_d = keep_q & (keep_q - 4'd1);
  assign ending = keep_d == '0;

  assign m_byte_tvalid = keep_q != '0 || last_q;
  assign m_byte_tdata  = data_q[8*lane+:8];
  assign m_byte_tkeep  = keep_q != '0;
  assign m_byte_tlast  = last_q && ending;
  assign s_wide_tready = !m_byte_tvalid || (m_byte_tready && ending);

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      keep_q <= '0;
      last_q <= 1'b0;
    end else if (s_wide_tvalid && s_wide_tready) begin
      data_q <= s_wide_tdata;
      keep_q <= s_wide_tkeep;
      last_q <= s_wide_tlast;
    end else if (m_byte_tvalid && m_byte_tready) begin
      keep_q <= keep_d;
      if (ending) last_q <= 1'b0;
    end
  end
endmodule
