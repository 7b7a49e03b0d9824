// blocks_wb_ram: 1 KiB of memory on pipelined Wishbone B4.
//
// adr is a byte address, of which bits [9:2] are used. A request takes effect at the edge where it
// is accepted, and its ack is seen two edges later. stall is high for the one cycle after a write
// to less than a whole word. Dropping cyc cancels the acks still due. The memory starts as zeros
// and keeps its contents in reset.
module blocks_wb_ram (
    input  logic clk,
    input  logic rst_n,

    input  logic        s_wb_cyc,
    input  logic        s_wb_stb,
    input  logic        s_wb_we,
    input  logic [15:0] s_wb_adr,
    input  logic [31:0] s_wb_dat_i,
    output logic [31:0] s_wb_dat_o,
    input  logic [ 3:0] s_wb_sel,
    output logic        s_wb_ack,
    output logic        s_wb_stall
);
  logic [31:0] mem[0:255];
  initial for (int i = 0; i < 256; i++) mem[i] = '0;

  logic [31:0] read_q;
  logic [7:0] word;
  logic accept, pending_q, ack_q;

  assign word     = s_wb_adr[9:2];
  assign accept   = s_wb_cyc && s_wb_stb && !s_wb_stall;
  assign s_wb_ack = ack_q && s_wb_cyc;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      pending_q  <= 1'b0;
      ack_q      <= 1'b0;
      s_wb_stall <= 1'b0;
      read_q     <= '0;
      s_wb_dat_o <= '0;
    end else begin
      pending_q  <= accept;
      ack_q      <= pending_q && s_wb_cyc;
      s_wb_stall <= accept && s_wb_we && s_wb_sel != 4'hF;
      if (accept) read_q <= mem[word];
      s_wb_dat_o <= read_q;
      for (int i = 0; i < 4; i++) begin
        if (accept && s_wb_we && s_wb_sel[i]) mem[word][8*i+:8] <= s_wb_dat_i[8*i+:8];
      end
    end
  end
endmodule
