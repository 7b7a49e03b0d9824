// A register that misbehaves on request.
module dut (input clk, input rst_n, input [7:0] d, input [2:0] mode, output logic [7:0] q, output loop);
`ifdef VERILATOR
  import "DPI-C" function int raise(int signal);
`endif
  always @(posedge clk) begin
    q <= rst_n ? d : 0;
    if (d != q && rst_n) $display("took %0d", d);
    if (mode == 1) $fatal(1, "asked to");
`ifdef VERILATOR
    if (mode == 2) q <= 8'(raise(6));  // SIGABRT
`endif
  end
  wire a, b;
  assign a = mode == 3 ? ~b : 1'b0;
  assign b = a;
  assign loop = b;
endmodule
