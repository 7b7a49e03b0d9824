design: {top: esm, sources: [../../../examples/esm/rtl/*.sv]}
clocks: [{port: clk, period: 10ns}]
resets: [{port: rst_n, active: low, cycles: 2}]
buses:
  cfg: {protocol: apb, prefix: s_apb_}
coverage:
  exclude: [{bins: "bus *", reason: only the test's own model is timed}]
