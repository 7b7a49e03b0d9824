// dma_aligner: moves bytes from their lanes in the source to their lanes in the destination.
//
// Ports
//   start_i        Begins a copy, and samples the next three.
//   src_lane_i     Lane of the first source byte.
//   dst_lane_i     Lane of the first destination byte.
//   len_i          Length in bytes, modulo 4.
//   valid_i        data_i is the next source word; last_i marks the last of the copy.
//   valid_o        data_o is the next destination word. There is no back-pressure.
//
// Each output joins the upper lanes of the previous input to the lower lanes of the current one, in
// the cycle of that input. A byte that moves to a lower lane therefore leaves one word late. If the
// first byte does, the first input gives no output. If the last byte does, one more output follows
// in the cycle after the last input. Lanes outside the destination hold unspecified bytes.
module dma_aligner (
    input logic clk,
    input logic rst_n,

    input logic       start_i,
    input logic [1:0] src_lane_i,
    input logic [1:0] dst_lane_i,
    input logic [1:0] len_i,

    input logic        valid_i,
    input logic [31:0] data_i,
    input logic        last_i,

    output logic        valid_o,
    output logic [31:0] data_o
);
  logic [1:0] shift_q;  // lowest byte of the window that goes out
  logic late_end_q;  // the last byte moves to a lower lane
  logic [23:0] previous_q;  // lanes 1 to 3 of the previous input
  logic skip_d, skip_q, flush_d, flush_q;

  logic [1:0] src_last_lane, dst_last_lane;
  assign src_last_lane = src_lane_i + len_i - 2'd1;
  assign dst_last_lane = dst_lane_i + len_i - 2'd1;

  logic [55:0] window;
  assign window  = {flush_q ? 32'b0 : data_i, previous_q};

  assign valid_o = (valid_i && !skip_q) || flush_q;
  assign data_o  = 32'(window >> {shift_q, 3'b000});

  assign skip_d  = start_i ? src_lane_i > dst_lane_i : skip_q && !valid_i;
  assign flush_d = valid_i && last_i && late_end_q;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      skip_q  <= 1'b0;
      flush_q <= 1'b0;
    end else begin
      skip_q  <= skip_d;
      flush_q <= flush_d;
    end
  end

  always_ff @(posedge clk) begin
    if (start_i) begin
      shift_q    <= src_lane_i - dst_lane_i - 2'd1;
      late_end_q <= src_last_lane > dst_last_lane;
      previous_q <= '0;
    end else if (valid_i) begin
      previous_q <= data_i[31:8];
    end
  end
endmodule
