// esm_apb: turns APB transfers into single-cycle register accesses.
//
// Ports
//   s_apb_*        The completer. Its three outputs come straight from flip-flops.
//   offset_o       Address bits [11:2] as a byte offset; the rest are ignored.
//   unmapped_i     Nothing lives at offset_o; asks for pslverr.
//   write_o        High in the cycle that completes a write.
//   write_data_o   Its data.
//   write_mask_o   Its strobes, widened to one for each bit.
//   read_data_i    The register at offset_o. Looking has no side effect.
//
// pready is high for one cycle of each transfer: the first access cycle of a write, the second of a
// read. pslverr is low in every other cycle, and prdata is zero unless a read completes.
module esm_apb (
    input logic clk,
    input logic rst_n,

    input  logic        s_apb_psel,
    input  logic        s_apb_penable,
    input  logic        s_apb_pwrite,
    input  logic [15:0] s_apb_paddr,
    input  logic [31:0] s_apb_pwdata,
    input  logic [ 3:0] s_apb_pstrb,
    output logic [31:0] s_apb_prdata,
    output logic        s_apb_pready,
    output logic        s_apb_pslverr,

    output logic [11:0] offset_o,
    input  logic        unmapped_i,
    output logic        write_o,
    output logic [31:0] write_data_o,
    output logic [31:0] write_mask_o,
    input  logic [31:0] read_data_i
);
  logic ready_d, ready_q, error_d, error_q;
  logic [31:0] rdata_d, rdata_q;

  logic setup, access;
  assign setup   = s_apb_psel && !s_apb_penable;
  assign access  = s_apb_psel && s_apb_penable;

  assign ready_d = (setup && s_apb_pwrite) || (access && !ready_q);
  assign error_d = ready_d && unmapped_i;
  assign rdata_d = ready_d && !s_apb_pwrite ? read_data_i : '0;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      ready_q <= 1'b0;
      error_q <= 1'b0;
      rdata_q <= '0;
    end else begin
      ready_q <= ready_d;
      error_q <= error_d;
      rdata_q <= rdata_d;
    end
  end

  assign s_apb_pready = ready_q;
  assign s_apb_pslverr = error_q;
  assign s_apb_prdata = rdata_q;

  assign offset_o = {s_apb_paddr[11:2], 2'b00};
  assign write_o = access && s_apb_pwrite && ready_q;
  assign write_data_o = s_apb_pwdata;
  assign write_mask_o = {
    {8{s_apb_pstrb[3]}}, {8{s_apb_pstrb[2]}}, {8{s_apb_pstrb[1]}}, {8{s_apb_pstrb[0]}}
  };

  logic unused_address;
  assign unused_address = ^{s_apb_paddr[15:12], s_apb_paddr[1:0]};
endmodule
