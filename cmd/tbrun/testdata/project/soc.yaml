design: {top: dut, sources: [dut.sv]}
simulator: $SIM
clocks: [{port: clk, period: 10ns}]
resets: [{port: rst_n, active: low, cycles: 2}]
