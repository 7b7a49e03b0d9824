# A chip that wires nothing to the module: the tests of channels are skipped.
design:
  top: esm
  sources: [rtl/*.sv]
  parameters: {CHANNELS: 8}
clocks: [{port: clk, period: 10ns}]
resets: [{port: rst_n, active: low, cycles: 2}]
buses:
  cfg: {protocol: apb, prefix: s_apb_}
