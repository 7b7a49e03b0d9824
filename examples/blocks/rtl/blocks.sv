// blocks: seven independent blocks that share a clock and a reset.
//
// Ports
//   clk                  Everything happens at its rising edge.
//   rst_n                Synchronous reset, active low. One edge is enough.
//   s_axi_*              8 KiB of memory on AXI4.
//   s_axil_*             Registers on AXI4-Lite.
//   s_axis_*, m_axis_*   An AXI4-Stream pipeline.
//   s_wide_*, m_byte_*   An AXI4-Stream converter from four bytes to one.
//   s_apb_*              256 bytes of memory on APB4.
//   s_ahb_*              2 KiB of memory on AHB-Lite.
//   s_wb_*               1 KiB of memory on pipelined Wishbone B4.
//
// Each block's file describes it.
module blocks (
    input  logic clk,
    input  logic rst_n,

    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [ 3:0] s_axi_awid,
    input  logic [15:0] s_axi_awaddr,
    input  logic [ 7:0] s_axi_awlen,
    input  logic [ 2:0] s_axi_awsize,
    input  logic [ 1:0] s_axi_awburst,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wlast,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    output logic [ 3:0] s_axi_bid,
    output logic [ 1:0] s_axi_bresp,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    input  logic [ 3:0] s_axi_arid,
    input  logic [15:0] s_axi_araddr,
    input  logic [ 7:0] s_axi_arlen,
    input  logic [ 2:0] s_axi_arsize,
    input  logic [ 1:0] s_axi_arburst,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,
    output logic [ 3:0] s_axi_rid,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rlast,

    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [ 7:0] s_axil_awaddr,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [ 1:0] s_axil_bresp,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [ 7:0] s_axil_araddr,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,

    input  logic        s_axis_tvalid,
    output logic        s_axis_tready,
    input  logic [31:0] s_axis_tdata,
    input  logic [ 3:0] s_axis_tkeep,
    input  logic        s_axis_tlast,
    input  logic [ 1:0] s_axis_tid,
    input  logic [ 1:0] s_axis_tdest,
    input  logic        s_axis_tuser,

    output logic        m_axis_tvalid,
    input  logic        m_axis_tready,
    output logic [31:0] m_axis_tdata,
    output logic [ 3:0] m_axis_tkeep,
    output logic        m_axis_tlast,
    output logic [ 1:0] m_axis_tid,
    output logic [ 1:0] m_axis_tdest,
    output logic        m_axis_tuser,

    input  logic        s_wide_tvalid,
    output logic        s_wide_tready,
    input  logic [31:0] s_wide_tdata,
    input  logic [ 3:0] s_wide_tkeep,
    input  logic        s_wide_tlast,

    output logic        m_byte_tvalid,
    input  logic        m_byte_tready,
    output logic [ 7:0] m_byte_tdata,
    output logic        m_byte_tkeep,
    output logic        m_byte_tlast,

    input  logic        s_apb_psel,
    input  logic        s_apb_penable,
    input  logic        s_apb_pwrite,
    input  logic [11:0] s_apb_paddr,
    input  logic [31:0] s_apb_pwdata,
    input  logic [ 3:0] s_apb_pstrb,
    output logic        s_apb_pready,
    output logic [31:0] s_apb_prdata,
    output logic        s_apb_pslverr,

    input  logic        s_ahb_hsel,
    input  logic [15:0] s_ahb_haddr,
    input  logic [ 1:0] s_ahb_htrans,
    input  logic        s_ahb_hwrite,
    input  logic [ 2:0] s_ahb_hsize,
    input  logic [ 2:0] s_ahb_hburst,
    input  logic [31:0] s_ahb_hwdata,
    input  logic        s_ahb_hready,
    output logic        s_ahb_hreadyout,
    output logic        s_ahb_hresp,
    output logic [31:0] s_ahb_hrdata,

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
  blocks_axi_ram u_axi_ram (.*);
  blocks_regs u_regs (.*);
  blocks_pipe u_pipe (.*);
  blocks_narrow u_narrow (.*);
  blocks_apb_ram u_apb_ram (.*);
  blocks_ahb_ram u_ahb_ram (.*);
  blocks_wb_ram u_wb_ram (.*);
endmodule
