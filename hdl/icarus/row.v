// Does what only Verilog can in a row: it seeds $urandom, and starts the dump
// on the descriptor that vpi.c opened. The dot in the path stops $dumpfile from
// adding an extension.
module tbrun_row;
  event tbrun_recheck;  // the build makes combinational checks wait for it too
  integer seed, tracing;
  initial begin
    $tbrun_row(seed, tracing, tbrun_recheck);
    seed = $urandom(seed);
    wait (tracing);
    $dumpfile("/dev/fd/./99");
    $dumpvars(0, `TBRUN_TOP);
  end
endmodule
