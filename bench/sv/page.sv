// The solver benchmark's problem, for Verilator's randomize(). +rows=N solves it N times.
module page;
  class Page;
    rand bit [27:0] addr;
    rand bit [12:0] len;
    constraint aligned {addr[5:0] == 0;}
    constraint length {len inside {[1 : 4096]};}
    constraint one_page {14'(addr[11:0]) + 14'(len) <= 4096;}
  endclass

  initial begin
    automatic Page p = new;
    int rows;
    void'($value$plusargs("rows=%d", rows));
    repeat (rows) begin
      if (p.randomize() != 1) $fatal(1, "randomize() failed");
      if (p.addr % 64 != 0 || p.len == 0 || 32'(p.addr) % 4096 + 32'(p.len) > 4096) $fatal(1, "an illegal row");
    end
    $finish;
  end
endmodule
