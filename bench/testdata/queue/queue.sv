// queue: a FIFO of 64 bytes. A push when it is full, and a pop when it is empty, do nothing.
module queue (
    input  logic       clk,
    input  logic       rst_n,
    input  logic       push_i,
    input  logic [7:0] data_i,
    input  logic       pop_i,
    output logic [7:0] data_o,
    output logic [6:0] level_o
);
  logic [7:0] items[64];
  logic [6:0] head_q, tail_q;

  assign level_o = tail_q - head_q;
  assign data_o  = items[head_q[5:0]];

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      head_q <= '0;
      tail_q <= '0;
    end else begin
      if (push_i && !level_o[6]) begin
        items[tail_q[5:0]] <= data_i;
        tail_q <= tail_q + 1'b1;
      end
      if (pop_i && level_o != '0) head_q <= head_q + 1'b1;
    end
  end
endmodule
