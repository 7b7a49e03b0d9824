// dma_axil: turns AXI4-Lite transfers into single-cycle register accesses.
//
// Ports
//   s_axil_*   The subordinate. Address bits [11:2] give the offset; the rest are ignored.
//   write_*    One write in each cycle where write_o is high. write_error_i asks for SLVERR.
//   read_*     A combinational look-up with no side effect. read_error_i asks for SLVERR.
//
// Writes
//   AW and W each have a one-entry holding register, and are ready while it is empty. Once both are
//   full and bvalid is low, the next edge makes the write, empties them and raises bvalid.
//
// Reads
//   arready is high while rvalid is low. The AR handshake samples the register and raises rvalid.
module dma_axil (
    input logic clk,
    input logic rst_n,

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

    output logic        write_o,
    output logic [11:0] write_offset_o,
    output logic [31:0] write_data_o,
    output logic [ 3:0] write_strb_o,
    input  logic        write_error_i,
    output logic [11:0] read_offset_o,
    input  logic [31:0] read_data_i,
    input  logic        read_error_i
);
  localparam logic [1:0] OKAY = 2'b00;
  localparam logic [1:0] SLVERR = 2'b10;

  logic aw_held_d, aw_held_q, w_held_d, w_held_q;
  logic bvalid_d, bvalid_q, rvalid_d, rvalid_q;
  logic [11:0] offset_q;
  logic [31:0] wdata_q, rdata_q;
  logic [3:0] wstrb_q;
  logic [1:0] bresp_q, rresp_q;

  assign s_axil_awready = !aw_held_q;
  assign s_axil_wready  = !w_held_q;
  assign s_axil_bvalid  = bvalid_q;
  assign s_axil_bresp   = bresp_q;
  assign s_axil_arready = !rvalid_q;
  assign s_axil_rvalid  = rvalid_q;
  assign s_axil_rdata   = rdata_q;
  assign s_axil_rresp   = rresp_q;

  assign write_o        = aw_held_q && w_held_q && !bvalid_q;
  assign write_offset_o = offset_q;
  assign write_data_o   = wdata_q;
  assign write_strb_o   = wstrb_q;
  assign read_offset_o  = {s_axil_araddr[11:2], 2'b00};

  assign aw_held_d      = aw_held_q ? !write_o : s_axil_awvalid;
  assign w_held_d       = w_held_q ? !write_o : s_axil_wvalid;
  assign bvalid_d       = bvalid_q ? !s_axil_bready : write_o;
  assign rvalid_d       = rvalid_q ? !s_axil_rready : s_axil_arvalid;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      aw_held_q <= 1'b0;
      w_held_q  <= 1'b0;
      bvalid_q  <= 1'b0;
      rvalid_q  <= 1'b0;
    end else begin
      aw_held_q <= aw_held_d;
      w_held_q  <= w_held_d;
      bvalid_q  <= bvalid_d;
      rvalid_q  <= rvalid_d;
    end
  end

  always_ff @(posedge clk) begin
    if (s_axil_awvalid && s_axil_awready) offset_q <= {s_axil_awaddr[11:2], 2'b00};
    if (s_axil_wvalid && s_axil_wready) begin
      wdata_q <= s_axil_wdata;
      wstrb_q <= s_axil_wstrb;
    end
    if (write_o) bresp_q <= write_error_i ? SLVERR : OKAY;
    if (s_axil_arvalid && s_axil_arready) begin
      rdata_q <= read_data_i;
      rresp_q <= read_error_i ? SLVERR : OKAY;
    end
  end

  logic unused_address;
  assign unused_address = ^{
    s_axil_awaddr[15:12], s_axil_awaddr[1:0], s_axil_araddr[15:12], s_axil_araddr[1:0]
  };
endmodule
