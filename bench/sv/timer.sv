// Raises done after a million cycles.
module timer (
    input  logic        clk,
    input  logic        rst_n,
    output logic        done,
    output logic [31:0] count
);
  always_ff @(posedge clk) count <= rst_n ? count + 1 : '0;
  assign done = count >= 1_000_000;
endmodule
