// blocks_axi_ram: 8 KiB of memory on AXI4.
//
// FIXED, INCR and WRAP bursts of any legal length, size and alignment. Address bits [15:13] are
// ignored and every response is OKAY. The memory starts as zeros and keeps its contents in reset.
//
// Four write bursts, four write responses and four read bursts can wait in queues. Each direction
// serves its bursts in order, one beat a cycle, regardless of the other. Write data waits for its
// address. A beat is in the memory from the edge of its handshake.
module blocks_axi_ram (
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
    output logic        s_axi_rlast
);
  localparam logic [1:0] FIXED = 2'b00;
  localparam logic [1:0] WRAP = 2'b10;

  logic [31:0] mem[0:2047];
  initial for (int i = 0; i < 2048; i++) mem[i] = '0;

  // The address of the beat after the one at addr.
  function automatic logic [15:0] advance(input logic [15:0] addr, input logic [7:0] len,
                                          input logic [2:0] size, input logic [1:0] burst);
    logic [15:0] bytes, next, window;
    bytes  = 16'd1 << size;
    next   = (addr & ~(bytes - 16'd1)) + bytes;
    window = ((16'(len) + 16'd1) << size) - 16'd1;
    if (burst == FIXED) advance = addr;
    else if (burst == WRAP) advance = (addr & ~window) | (next & window);
    else advance = next;
  endfunction

  // Writes

  logic aw_valid, b_room, w_step, w_first_q;
  logic [3:0] aw_id;
  logic [15:0] aw_addr, w_addr, w_addr_d, w_addr_q;
  logic [7:0] aw_len;
  logic [2:0] aw_size;
  logic [1:0] aw_burst;

  blocks_queue #(.WIDTH(33)) u_aw (
      .clk, .rst_n,
      .push_i (s_axi_awvalid),
      .room_o (s_axi_awready),
      .data_i ({s_axi_awid, s_axi_awaddr, s_axi_awlen, s_axi_awsize, s_axi_awburst}),
      .valid_o(aw_valid),
      .pop_i  (w_step && s_axi_wlast),
      .data_o ({aw_id, aw_addr, aw_len, aw_size, aw_burst})
  );

  assign s_axi_wready = aw_valid && b_room;
  assign w_step       = s_axi_wvalid && s_axi_wready;
  assign w_addr       = w_first_q ? aw_addr : w_addr_q;
  assign w_addr_d     = advance(w_addr, aw_len, aw_size, aw_burst);

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      w_first_q <= 1'b1;
    end else if (w_step) begin
      w_first_q <= s_axi_wlast;
      w_addr_q  <= w_addr_d;
      for (int i = 0; i < 4; i++) begin
        if (s_axi_wstrb[i]) mem[w_addr[12:2]][8*i+:8] <= s_axi_wdata[8*i+:8];
      end
    end
  end

  blocks_queue #(.WIDTH(4)) u_b (
      .clk, .rst_n,
      .push_i (w_step && s_axi_wlast),
      .room_o (b_room),
      .data_i (aw_id),
      .valid_o(s_axi_bvalid),
      .pop_i  (s_axi_bready),
      .data_o (s_axi_bid)
  );
  assign s_axi_bresp = 2'b00;

  // Reads

  logic ar_valid, r_step, r_last;
  logic [3:0] ar_id;
  logic [15:0] ar_addr, r_addr, r_addr_d, r_addr_q;
  logic [7:0] ar_len, r_beat_q;
  logic [2:0] ar_size;
  logic [1:0] ar_burst;

  blocks_queue #(.WIDTH(33)) u_ar (
      .clk, .rst_n,
      .push_i (s_axi_arvalid),
      .room_o (s_axi_arready),
      .data_i ({s_axi_arid, s_axi_araddr, s_axi_arlen, s_axi_arsize, s_axi_arburst}),
      .valid_o(ar_valid),
      .pop_i  (r_step && r_last),
      .data_o ({ar_id, ar_addr, ar_len, ar_size, ar_burst})
  );

  assign r_step   = ar_valid && (!s_axi_rvalid || s_axi_rready);
  assign r_last   = r_beat_q == ar_len;
  assign r_addr   = r_beat_q == '0 ? ar_addr : r_addr_q;
  assign r_addr_d = advance(r_addr, ar_len, ar_size, ar_burst);

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      s_axi_rvalid <= 1'b0;
      r_beat_q     <= '0;
    end else if (r_step) begin
      s_axi_rvalid <= 1'b1;
      s_axi_rid    <= ar_id;
      s_axi_rdata  <= mem[r_addr[12:2]];
      s_axi_rlast  <= r_last;
      r_beat_q     <= r_last ? 8'd0 : r_beat_q + 8'd1;
      r_addr_q     <= r_addr_d;
    end else if (s_axi_rready) begin
      s_axi_rvalid <= 1'b0;
    end
  end
  assign s_axi_rresp = 2'b00;
endmodule
