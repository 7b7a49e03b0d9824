// credit: turns a link with credits into a valid/ready stream.
//
// Ports
//   clk           Everything happens at its rising edge.
//   rst_n         Synchronous reset, active low.
//   link_send     Takes link_data, and uses up a credit. The sender starts with four.
//   link_credit   Gives a credit back.
//   out_*         The bytes, in order.
module credit (
    input  logic       clk,
    input  logic       rst_n,
    input  logic       link_send,
    input  logic [7:0] link_data,
    output logic       link_credit,
    output logic       out_valid,
    input  logic       out_ready,
    output logic [7:0] out_data
);
  logic [7:0] slots[4];
  logic [2:0] head_q, tail_q;

  assign out_valid = head_q != tail_q;
  assign out_data  = slots[head_q[1:0]];

  always_ff @(posedge clk) begin
    if (link_send) slots[tail_q[1:0]] <= link_data;
    tail_q      <= rst_n ? tail_q + 3'(link_send) : '0;
    head_q      <= rst_n ? head_q + 3'(out_valid && out_ready) : '0;
    link_credit <= rst_n && out_valid && out_ready;
  end
endmodule
