// blocks_regs: seven registers on AXI4-Lite.
//
// Registers, with reset values. Bits in no field read as zero. Only the bus changes a field.
//   0x00 CTRL     [0]     EN      rw   0
//                 [6:4]   MODE    rw   2
//                 [19:8]  DIV     rw   0x1A5
//   0x04 SCRATCH  [31:0]  VALUE   rw   0
//   0x08 ID       [31:0]  VALUE   ro   0xB10C0107
//   0x0C CMD      [7:0]   OP      wo   Reads as zero.
//                 [31:16] ARG     rw   0
//   0x10 FLAGS    [11:0]  RAISED  w1c  0xFB7
//   0x14 LOCKS    [15:0]  HELD    w1s  0
//   0x18 EVENTS   [7:0]   SEEN    rc   0x5A
//                 [31:24] TAG     rw   0
//
// Address bits [7:2] select the register. Any other offset gives SLVERR, reads as zero and changes
// nothing. AW and W may come in either order. A write changes the bytes that wstrb selects, at the
// edge that raises bvalid. A read samples, and clears SEEN, at the handshake of its address.
module blocks_regs (
    input  logic clk,
    input  logic rst_n,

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
    output logic [ 1:0] s_axil_rresp
);
  localparam logic [5:0] CTRL = 6'd0, SCRATCH = 6'd1, ID = 6'd2, CMD = 6'd3;
  localparam logic [5:0] FLAGS = 6'd4, LOCKS = 6'd5, EVENTS = 6'd6;
  localparam logic [31:0] CTRL_BITS = 32'h000F_FF71;
  localparam logic [1:0] OKAY = 2'b00, SLVERR = 2'b10;

  // The bus

  logic aw_held_q, w_held_q, write, read;
  logic [5:0] w_index_q, r_index;
  logic [31:0] w_data_q, r_data_d;
  logic [3:0] w_strb_q;

  assign s_axil_awready = !aw_held_q;
  assign s_axil_wready  = !w_held_q;
  assign s_axil_arready = !s_axil_rvalid;
  assign write          = aw_held_q && w_held_q && !s_axil_bvalid;
  assign read           = s_axil_arvalid && s_axil_arready;
  assign r_index        = s_axil_araddr[7:2];

  always_ff @(posedge clk) begin
    if (s_axil_awvalid && s_axil_awready) begin
      aw_held_q <= 1'b1;
      w_index_q <= s_axil_awaddr[7:2];
    end
    if (s_axil_wvalid && s_axil_wready) begin
      w_held_q <= 1'b1;
      w_data_q <= s_axil_wdata;
      w_strb_q <= s_axil_wstrb;
    end
    if (s_axil_bready) s_axil_bvalid <= 1'b0;
    if (write) begin
      aw_held_q     <= 1'b0;
      w_held_q      <= 1'b0;
      s_axil_bvalid <= 1'b1;
      s_axil_bresp  <= w_index_q <= EVENTS ? OKAY : SLVERR;
    end
    if (s_axil_rready) s_axil_rvalid <= 1'b0;
    if (read) begin
      s_axil_rvalid <= 1'b1;
      s_axil_rdata  <= r_data_d;
      s_axil_rresp  <= r_index <= EVENTS ? OKAY : SLVERR;
    end
    if (!rst_n) begin
      aw_held_q     <= 1'b0;
      w_held_q      <= 1'b0;
      s_axil_bvalid <= 1'b0;
      s_axil_rvalid <= 1'b0;
    end
  end

  // The fields

  logic [31:0] lanes, ones, ctrl_q, scratch_q;
  logic [15:0] arg_q, held_q;
  logic [11:0] raised_q;
  logic [7:0] op_q, seen_q, tag_q;

  assign lanes = {{8{w_strb_q[3]}}, {8{w_strb_q[2]}}, {8{w_strb_q[1]}}, {8{w_strb_q[0]}}};
  assign ones  = w_data_q & lanes;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      ctrl_q    <= 32'h0001_A520;
      scratch_q <= '0;
      op_q      <= '0;
      arg_q     <= '0;
      raised_q  <= 12'hFB7;
      held_q    <= '0;
      seen_q    <= 8'h5A;
      tag_q     <= '0;
    end else begin
      if (write) begin
        case (w_index_q)
          CTRL:    ctrl_q <= ((ctrl_q & ~lanes) | ones) & CTRL_BITS;
          SCRATCH: scratch_q <= (scratch_q & ~lanes) | ones;
          CMD: begin
            if (w_strb_q[0]) op_q <= w_data_q[7:0];
            arg_q <= (arg_q & ~lanes[31:16]) | ones[31:16];
          end
          FLAGS:   raised_q <= raised_q & ~ones[11:0];
          LOCKS:   held_q <= held_q | ones[15:0];
          EVENTS:  if (w_strb_q[3]) tag_q <= w_data_q[31:24];
          default: ;
        endcase
      end
      if (read && r_index == EVENTS) seen_q <= '0;
    end
  end

  always_comb begin
    case (r_index)
      CTRL:    r_data_d = ctrl_q;
      SCRATCH: r_data_d = scratch_q;
      ID:      r_data_d = 32'hB10C_0107;
      CMD:     r_data_d = {arg_q, 16'd0};
      FLAGS:   r_data_d = {20'd0, raised_q};
      LOCKS:   r_data_d = {16'd0, held_q};
      EVENTS:  r_data_d = {tag_q, 16'd0, seen_q};
      default: r_data_d = '0;
    endcase
  end
endmodule
