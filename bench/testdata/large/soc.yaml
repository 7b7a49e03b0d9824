design: {top: large_top, sources: [large.sv, ../../../examples/dma/rtl/*.sv]}
clocks: [{port: clk, period: 10ns}]
resets: [{port: rst_n, active: low, cycles: 2}]
buses:
  jobs: {protocol: axi-stream, prefix: s_axis_}
  results: {protocol: axi-stream, prefix: m_axis_}
