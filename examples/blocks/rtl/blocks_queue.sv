// blocks_queue: a four-entry queue.
//
// push_i is ignored unless room_o, and pop_i unless valid_o. An entry shows at data_o from the
// edge that pushes it. No output depends combinationally on an input.
module blocks_queue #(
    parameter int WIDTH = 1
) (
    input  logic             clk,
    input  logic             rst_n,
    input  logic             push_i,
    output logic             room_o,
    input  logic [WIDTH-1:0] data_i,
    output logic             valid_o,
    input  logic             pop_i,
    output logic [WIDTH-1:0] data_o
);
  logic [WIDTH-1:0] slots[0:3];
  logic [2:0] write_q, read_q;

  assign room_o  = write_q != (read_q ^ 3'b100);
  assign valid_o = write_q != read_q;
  assign data_o  = slots[read_q[1:0]];

  always_ff @(posedge clk) begin
    if (push_i && room_o) slots[write_q[1:0]] <= data_i;
    if (!rst_n) begin
      write_q <= '0;
      read_q  <= '0;
    end else begin
      if (push_i && room_o) write_q <= write_q + 3'd1;
      if (pop_i && valid_o) read_q <= read_q + 3'd1;
    end
  end
endmodule
