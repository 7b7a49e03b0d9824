// dma_splitter: cuts a range of bytes into bursts of whole words.
//
// Ports
//   start_i    Loads the range of len_i bytes at addr_i, and drops the rest of the previous one.
//   valid_o    A burst is on offer. It is the longest that has at most 16 beats, stays within a
//              4 KiB page and holds no word outside the range. An empty range has no burst.
//   addr_o     Its address, word-aligned.
//   beats_o    Its length, 1 to 16.
//   final_o    It ends the range.
//   next_i     Takes it. The following burst is on offer after the edge.
module dma_splitter (
    input logic clk,
    input logic rst_n,

    input logic        start_i,
    input logic [31:0] addr_i,
    input logic [15:0] len_i,

    output logic        valid_o,
    output logic [31:0] addr_o,
    output logic [ 4:0] beats_o,
    output logic        final_o,
    input  logic        next_i
);
  localparam logic [4:0] MAX_BEATS = 5'd16;
  localparam logic [10:0] PAGE_WORDS = 11'd1024;

  logic [29:0] word_d, word_q;  // address of the next word
  logic [14:0] left_d, left_q;  // words in no burst yet

  // The words that the range touches, counting a partial one at either end.
  logic [14:0] words;
  assign words = len_i == '0 ? '0 : 15'((17'(addr_i[1:0]) + 17'(len_i) + 17'd3) >> 2);

  logic [10:0] to_page_end;
  logic [ 4:0] limit;
  assign to_page_end = PAGE_WORDS - 11'(word_q[9:0]);
  assign limit       = to_page_end < 11'(MAX_BEATS) ? to_page_end[4:0] : MAX_BEATS;

  assign valid_o     = left_q != '0;
  assign addr_o      = {word_q, 2'b00};
  assign final_o     = left_q <= 15'(limit);
  assign beats_o     = final_o ? left_q[4:0] : limit;

  assign word_d      = start_i ? addr_i[31:2] : next_i ? word_q + 30'(beats_o) : word_q;
  assign left_d      = start_i ? words : next_i ? left_q - 15'(beats_o) : left_q;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      word_q <= '0;
      left_q <= '0;
    end else begin
      word_q <= word_d;
      left_q <= left_d;
    end
  end

`ifndef SYNTHESIS
  always @(posedge clk) begin
    if (rst_n && next_i) assert (valid_o) else $error("burst taken past the end of the range");
  end
`endif
endmodule
