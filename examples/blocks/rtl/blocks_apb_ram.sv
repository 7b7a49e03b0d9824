// blocks_apb_ram: 256 bytes of memory on APB4.
//
// Successive transfers have 0, 1, 2, 3, 0, ... wait states. Address bits [1:0] are ignored. An
// address of 0x100 or more gives pslverr, reads as zero and changes nothing. The memory starts as
// zeros and keeps its contents in reset.
module blocks_apb_ram (
    input  logic clk,
    input  logic rst_n,

    input  logic        s_apb_psel,
    input  logic        s_apb_penable,
    input  logic        s_apb_pwrite,
    input  logic [11:0] s_apb_paddr,
    input  logic [31:0] s_apb_pwdata,
    input  logic [ 3:0] s_apb_pstrb,
    output logic        s_apb_pready,
    output logic [31:0] s_apb_prdata,
    output logic        s_apb_pslverr
);
  logic [31:0] mem[0:63];
  initial for (int i = 0; i < 64; i++) mem[i] = '0;

  logic [1:0] waits_q, waited_q;
  logic [5:0] word;
  logic live_q, access, outside, store;

  assign word    = s_apb_paddr[7:2];
  assign outside = s_apb_paddr[11:8] != '0;
  assign access  = live_q && s_apb_psel && s_apb_penable;
  assign store   = s_apb_pready && s_apb_pwrite && !outside;

  assign s_apb_pready  = access && waited_q == waits_q;
  assign s_apb_pslverr = s_apb_pready && outside;
  assign s_apb_prdata  = s_apb_pready && !outside ? mem[word] : '0;

  always_ff @(posedge clk) begin
    live_q <= rst_n;
    if (!rst_n) begin
      waits_q  <= '0;
      waited_q <= '0;
    end else begin
      waited_q <= access && !s_apb_pready ? waited_q + 2'd1 : 2'd0;
      if (s_apb_pready) waits_q <= waits_q + 2'd1;
      for (int i = 0; i < 4; i++) begin
        if (store && s_apb_pstrb[i]) mem[word][8*i+:8] <= s_apb_pwdata[8*i+:8];
      end
    end
  end
endmodule
