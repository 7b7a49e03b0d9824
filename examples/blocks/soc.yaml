design: {top: blocks, sources: [rtl/*.sv]}
clocks: [{port: clk, period: 10ns}]
resets: [{port: rst_n, active: low, cycles: 2}]
buses:
  axi: {protocol: axi4, prefix: s_axi_}
  cfg: {protocol: axi4-lite, prefix: s_axil_}
  rx: {protocol: axi-stream, prefix: s_axis_}
  tx: {protocol: axi-stream, prefix: m_axis_}
  wide: {protocol: axi-stream, prefix: s_wide_}
  bytes: {protocol: axi-stream, prefix: m_byte_}
  apb: {protocol: apb, prefix: s_apb_}
  ahb: {protocol: ahb-lite, prefix: s_ahb_}
  wb: {protocol: wishbone, prefix: s_wb_}
peripherals:
  axi_ram: {type: Memory, bus: axi, base: 0x0, size: 8KiB}
  pipe: {type: Stream, from: rx, to: tx}
  narrow: {type: Stream, from: wide, to: bytes}
  apb_ram: {type: Memory, bus: apb, base: 0x0, size: 256}
  ahb_ram: {type: Memory, bus: ahb, base: 0x0, size: 2KiB}
  wb_ram: {type: Memory, bus: wb, base: 0x0, size: 1KiB}
  regs:
    type: Registers
    bus: cfg
    base: 0x0
    registers:
      - name: CTRL
        offset: 0x00
        fields:
          - {name: EN, lsb: 0, width: 1, access: rw, reset: 0}
          - {name: MODE, lsb: 4, width: 3, access: rw, reset: 2}
          - {name: DIV, lsb: 8, width: 12, access: rw, reset: 0x1A5}
      - name: SCRATCH
        offset: 0x04
        fields:
          - {name: VALUE, lsb: 0, width: 32, access: rw, reset: 0}
      - name: ID
        offset: 0x08
        fields:
          - {name: VALUE, lsb: 0, width: 32, access: ro, reset: 0xB10C0107}
      - name: CMD
        offset: 0x0C
        fields:
          - {name: OP, lsb: 0, width: 8, access: wo, reset: 0}
          - {name: ARG, lsb: 16, width: 16, access: rw, reset: 0}
      - name: FLAGS
        offset: 0x10
        fields:
          - {name: RAISED, lsb: 0, width: 12, access: w1c, reset: 0xFB7}
      - name: LOCKS
        offset: 0x14
        fields:
          - {name: HELD, lsb: 0, width: 16, access: w1s, reset: 0}
      - name: EVENTS
        offset: 0x18
        fields:
          - {name: SEEN, lsb: 0, width: 8, access: rc, reset: 0x5A}
          - {name: TAG, lsb: 24, width: 8, access: rw, reset: 0}
