// blocks_pipe: an AXI4-Stream skid buffer followed by a 16-deep FIFO.
//
// Every transfer comes out unchanged and in order, one a cycle without stalls. Up to 18 are held,
// and reset discards them. No output depends combinationally on an input.
module blocks_pipe (
    input  logic clk,
    input  logic rst_n,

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
    output logic        m_axis_tuser
);
  // The skid buffer. The spare register catches the transfer that arrives as the stage stalls.

  logic [41:0] beat, stage_q, spare_q;
  logic stage_valid_q, spare_valid_q, take, stage_free, room;

  assign beat = {s_axis_tuser, s_axis_tdest, s_axis_tid, s_axis_tlast, s_axis_tkeep, s_axis_tdata};
  assign s_axis_tready = !spare_valid_q;
  assign take = s_axis_tvalid && s_axis_tready;
  assign stage_free = !stage_valid_q || room;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      stage_valid_q <= 1'b0;
      spare_valid_q <= 1'b0;
    end else if (stage_free) begin
      stage_valid_q <= spare_valid_q || take;
      stage_q       <= spare_valid_q ? spare_q : beat;
      spare_valid_q <= 1'b0;
    end else if (take) begin
      spare_valid_q <= 1'b1;
      spare_q       <= beat;
    end
  end

  // The FIFO

  logic [41:0] slots[0:15];
  logic [41:0] head;
  logic [3:0] write_q, read_q;
  logic [4:0] count_d, count_q;
  logic push, pop;

  assign room    = count_q != 5'd16;
  assign push    = stage_valid_q && room;
  assign pop     = m_axis_tvalid && m_axis_tready;
  assign count_d = count_q + 5'(push) - 5'(pop);

  always_ff @(posedge clk) begin
    if (push) slots[write_q] <= stage_q;
    if (!rst_n) begin
      write_q <= '0;
      read_q  <= '0;
      count_q <= '0;
    end else begin
      if (push) write_q <= write_q + 4'd1;
      if (pop) read_q <= read_q + 4'd1;
      count_q <= count_d;
    end
  end

  assign head = slots[read_q];
  assign m_axis_tvalid = count_q != '0;
  assign {m_axis_tuser, m_axis_tdest, m_axis_tid, m_axis_tlast, m_axis_tkeep, m_axis_tdata} = head;
endmodule
