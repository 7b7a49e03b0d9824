// large: 48 of the example's DMA engines, each with a sequencer and a memory, between two streams.
//
//   s_axis_tdata  A job, for the first engine that is free: {tag, length - 1, destination, source}.
//   m_axis_tdata  A job's result: {tag, the sum of the bytes that it wrote}.
//
// The byte at an address is the low byte of address * 37 + address / 256.
module large_top #(
    parameter int TILES = 48
) (
    input  logic        clk,
    input  logic        rst_n,
    input  logic        s_axis_tvalid,
    output logic        s_axis_tready,
    input  logic [47:0] s_axis_tdata,
    output logic        m_axis_tvalid,
    input  logic        m_axis_tready,
    output logic [23:0] m_axis_tdata
);
  logic [TILES-1:0] free, done, start, take;
  logic [23:0] results[TILES];

  assign s_axis_tready = |free;
  assign start = s_axis_tvalid ? free & -free : '0;
  assign take = m_axis_tvalid ? '0 : done & -done;

  always_ff @(posedge clk) begin
    m_axis_tvalid <= rst_n && (m_axis_tvalid ? !m_axis_tready : |done);
    for (int i = 0; i < TILES; i++) if (take[i]) m_axis_tdata <= results[i];
  end

  for (genvar i = 0; i < TILES; i++) begin : tiles
    large_tile tile (
        .clk, .rst_n, .free_o(free[i]), .start_i(start[i]), .job_i(s_axis_tdata), .done_o(done[i]), .take_i(take[i]), .result_o(results[i])
    );
  end
endmodule

module large_tile (
    input  logic        clk,
    input  logic        rst_n,
    output logic        free_o,
    input  logic        start_i,
    input  logic [47:0] job_i,
    output logic        done_o,
    input  logic        take_i,
    output logic [23:0] result_o
);
  typedef enum logic [2:0] {FREE, WRITE, ANSWER, COPY, DONE} state_e;
  state_e state_q;
  logic [47:0] job_q;
  logic [2:0] register_q;
  logic [15:0] sum_q, read_at_q;
  logic [8:0] beats_q;
  logic [2:0] responses_q;

  logic irq, answered, arvalid, wvalid, wlast;
  logic [31:0] araddr, rdata, wdata, value;
  logic [7:0] arlen;
  logic [3:0] wstrb;
  logic [15:0] written;

  assign free_o = state_q == FREE;
  assign done_o = state_q == DONE;
  assign result_o = {job_q[47:40], sum_q};

  always_comb begin
    case (register_q)
      0: value = 32'(job_q[15:0]);
      1: value = 32'(job_q[31:16]);
      2: value = 32'(job_q[39:32]) + 1;
      3: value = 3;
      default: value = 2;
    endcase
    written = '0;
    for (int lane = 0; lane < 4; lane++) begin
      rdata[8*lane+:8] = (read_at_q[7:0] + 8'(lane)) * 8'd37 + read_at_q[15:8];
      if (wstrb[lane]) written += 16'(wdata[8*lane+:8]);
    end
  end

  always_ff @(posedge clk) begin
    if (wvalid) sum_q <= sum_q + written;
    case (state_q)
      FREE: if (start_i) begin
        state_q <= WRITE;
        {job_q, register_q, sum_q} <= {job_i, 19'b0};
      end
      WRITE: state_q <= ANSWER;
      ANSWER: if (answered) begin
        state_q <= register_q == 3 ? COPY : register_q == 4 ? DONE : WRITE;
        register_q <= register_q + 1'b1;
      end
      COPY: if (irq) state_q <= WRITE;
      default: if (take_i) state_q <= FREE;
    endcase
    if (beats_q != 0) {read_at_q, beats_q} <= {read_at_q + 16'd4, beats_q - 1'b1};
    else if (arvalid) {read_at_q, beats_q} <= {araddr[15:0], 9'(arlen) + 1'b1};
    responses_q <= {responses_q[1:0], wvalid && wlast};
    if (!rst_n) begin
      state_q <= FREE;
      {beats_q, responses_q} <= '0;
    end
  end

  // verilator lint_off PINMISSING
  dma engine (
      .clk, .rst_n, .irq,
      .s_axil_awvalid(state_q == WRITE), .s_axil_awaddr({11'b0, register_q, 2'b0}),
      .s_axil_wvalid(state_q == WRITE), .s_axil_wdata(value), .s_axil_wstrb(4'hf),
      .s_axil_bvalid(answered), .s_axil_bready(1'b1),
      .s_axil_arvalid(1'b0), .s_axil_araddr(16'b0), .s_axil_rready(1'b1),
      .m_axi_awready(1'b1), .m_axi_wvalid(wvalid), .m_axi_wready(1'b1), .m_axi_wdata(wdata), .m_axi_wstrb(wstrb), .m_axi_wlast(wlast),
      .m_axi_bvalid(responses_q[2]), .m_axi_bid(4'b0), .m_axi_bresp(2'b0),
      .m_axi_arvalid(arvalid), .m_axi_arready(beats_q == 0), .m_axi_araddr(araddr), .m_axi_arlen(arlen),
      .m_axi_rvalid(beats_q != 0), .m_axi_rid(4'b0), .m_axi_rdata(rdata), .m_axi_rresp(2'b0), .m_axi_rlast(beats_q == 1)
  );
endmodule
