design: {top: dma, sources: [../../../examples/dma/rtl/*.sv]}
clocks: [{port: clk, period: 10ns}]
resets: [{port: rst_n, active: low, cycles: 2}]
buses:
  cfg: {protocol: axi4-lite, prefix: s_axil_}
  mem: {protocol: axi4, prefix: m_axi_}
coverage:
  exclude: [{bins: "bus *", reason: only the test's own model is timed}]
