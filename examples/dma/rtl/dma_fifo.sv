// dma_fifo: a first-in, first-out queue whose user guarantees that there is room.
//
// Parameters
//   WIDTH      Bits in an entry.
//   DEPTH      Entries; a power of two, at least 2.
//
// Ports
//   clear_i    Empties the queue, whatever push_i and pop_i ask.
//   push_i     Appends data_i, which can be read after the edge. The queue must not be full.
//   valid_o    The queue is not empty, and data_o is its oldest entry.
//   pop_i      Removes that entry. valid_o must be high.
module dma_fifo #(
    parameter int WIDTH = 32,
    parameter int DEPTH = 4
) (
    input logic clk,
    input logic rst_n,
    input logic clear_i,

    input logic             push_i,
    input logic [WIDTH-1:0] data_i,

    input  logic             pop_i,
    output logic             valid_o,
    output logic [WIDTH-1:0] data_o
);
  localparam int INDEX_BITS = $clog2(DEPTH);

  logic [WIDTH-1:0] entries_q[DEPTH];

  // One bit wider than an index, which tells full from empty.
  logic [INDEX_BITS:0] head_d, head_q, tail_d, tail_q;

  assign valid_o = head_q != tail_q;
  assign data_o  = entries_q[head_q[INDEX_BITS-1:0]];

  assign head_d  = pop_i ? head_q + 1'b1 : head_q;
  assign tail_d  = push_i ? tail_q + 1'b1 : tail_q;

  always_ff @(posedge clk) begin
    if (!rst_n || clear_i) begin
      head_q <= '0;
      tail_q <= '0;
    end else begin
      head_q <= head_d;
      tail_q <= tail_d;
    end
  end

  always_ff @(posedge clk) begin
    if (push_i) entries_q[tail_q[INDEX_BITS-1:0]] <= data_i;
  end

`ifndef SYNTHESIS
  logic full;
  assign full = (head_q ^ tail_q) == {1'b1, {INDEX_BITS{1'b0}}};

  always @(posedge clk) begin
    if (rst_n && push_i) assert (!full) else $error("FIFO overflow");
    if (rst_n && pop_i) assert (valid_o) else $error("FIFO underflow");
  end
`endif
endmodule
