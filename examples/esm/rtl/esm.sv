// esm: an error signaling module. It latches error events, and reports them on two interrupts and
// an error pin.
//
// Parameters
//   CHANNELS    Error inputs, 1 to 32.
//
// Ports
//   clk         Everything happens at its rising edge.
//   rst_n       Synchronous reset, active low. One edge is enough.
//   s_apb_*     APB4 completer for the registers: 16-bit address, 32-bit data.
//   err_i       One event for each edge at which a bit is high. Synchronous to clk.
//   irq_hi      High while STATUS & ENABLE & PRIORITY is not zero, with no further delay.
//   irq_lo      High while STATUS & ENABLE & ~PRIORITY is not zero, with no further delay.
//   err_pin_n   The error pin, active low. High after reset.
//   No output depends combinationally on an input.
//
// Registers. The first four have one bit for each channel. All reset to zero, except LOW_TIME,
// which resets to 4. Bits in no field read as zero and ignore writes.
//   0x00 ENABLE                       rw   The channel may interrupt.
//   0x04 PRIORITY                     rw   One selects irq_hi, zero irq_lo.
//   0x08 STATUS                       w1c  The channel has had an event, enabled or not.
//   0x0C PIN_ENABLE                   rw   The channel may drive the pin, whatever ENABLE says.
//   0x10 LOW_TIME   [15:0]            rw   Fewest cycles that the pin stays low; 0 acts as 1.
//   0x14 PENDING    [4:0]   HI        ro   Lowest-numbered channel that raises irq_hi, or zero.
//                   [7]     HI_VALID  ro   irq_hi.
//                   [12:8]  LO        ro   Lowest-numbered channel that raises irq_lo, or zero.
//                   [15]    LO_VALID  ro   irq_lo.
//
//   Address bits [11:2] select the register and the rest are ignored. Any other offset gives
//   pslverr, reads as zero and changes nothing. A write to PENDING is ignored, without an error.
//
//   A write has no wait state. It changes the bytes that pstrb selects, at the edge that completes
//   it. A read has one wait state, and returns the value that the register had during that wait
//   state: the cycle before the one in which pready is high.
//
// At each edge, with every right-hand side taken from just before it:
//
//   cleared = the strobed ones of a write to STATUS that completes at this edge
//   fault   = (STATUS & PIN_ENABLE) != 0
//
//   STATUS <= (STATUS & ~cleared) | err_i
//
//   if err_pin_n is high:  if fault, err_pin_n <= 0 and timer <= LOW_TIME
//   else if timer > 1:     timer <= timer - 1
//   else if not fault:     err_pin_n <= 1
//
// So an event wins over a clear at the same edge. An interrupt rises at the edge that samples the
// event, and the pin falls one edge later. The pin rises once LOW_TIME cycles have passed and the
// fault has gone. Neither a further event nor a write to LOW_TIME restarts the timer.
module esm #(
    parameter int CHANNELS = 8
) (
    input logic clk,
    input logic rst_n,

    input  logic        s_apb_psel,
    input  logic        s_apb_penable,
    input  logic        s_apb_pwrite,
    input  logic [15:0] s_apb_paddr,
    input  logic [31:0] s_apb_pwdata,
    input  logic [ 3:0] s_apb_pstrb,
    output logic [31:0] s_apb_prdata,
    output logic        s_apb_pready,
    output logic        s_apb_pslverr,

    input  logic [CHANNELS-1:0] err_i,
    output logic                irq_hi,
    output logic                irq_lo,
    output logic                err_pin_n
);
  logic reg_write, reg_unmapped;
  logic [11:0] reg_offset;
  logic [31:0] reg_write_data, reg_write_mask, reg_read_data;

  esm_apb u_apb (
      .clk,
      .rst_n,
      .s_apb_psel,
      .s_apb_penable,
      .s_apb_pwrite,
      .s_apb_paddr,
      .s_apb_pwdata,
      .s_apb_pstrb,
      .s_apb_prdata,
      .s_apb_pready,
      .s_apb_pslverr,
      .offset_o    (reg_offset),
      .unmapped_i  (reg_unmapped),
      .write_o     (reg_write),
      .write_data_o(reg_write_data),
      .write_mask_o(reg_write_mask),
      .read_data_i (reg_read_data)
  );

  logic [CHANNELS-1:0] enable, high, status, pin_enable;
  logic [15:0] low_time, pending;

  esm_regs #(
      .CHANNELS(CHANNELS)
  ) u_regs (
      .clk,
      .rst_n,
      .offset_i    (reg_offset),
      .unmapped_o  (reg_unmapped),
      .write_i     (reg_write),
      .write_data_i(reg_write_data),
      .write_mask_i(reg_write_mask),
      .read_data_o (reg_read_data),
      .events_i    (err_i),
      .pending_i   (pending),
      .enable_o    (enable),
      .priority_o  (high),
      .status_o    (status),
      .pin_enable_o(pin_enable),
      .low_time_o  (low_time)
  );

  // Interrupts

  function automatic logic [4:0] lowest(input logic [CHANNELS-1:0] channels);
    lowest = '0;
    for (int i = CHANNELS - 1; i >= 0; i--) begin
      if (channels[i]) lowest = 5'(i);
    end
  endfunction

  logic [CHANNELS-1:0] active_hi, active_lo;
  assign active_hi = status & enable & high;
  assign active_lo = status & enable & ~high;

  assign irq_hi    = |active_hi;
  assign irq_lo    = |active_lo;
  assign pending   = {irq_lo, 2'b00, lowest(active_lo), irq_hi, 2'b00, lowest(active_hi)};

  // Error pin

  logic fault, timing, pin_n_d, pin_n_q;
  logic [15:0] timer_d, timer_q;

  assign fault   = |(status & pin_enable);
  assign timing  = timer_q > 16'd1;

  assign timer_d = pin_n_q ? low_time : timing ? timer_q - 16'd1 : timer_q;
  assign pin_n_d = pin_n_q ? !fault : !timing && !fault;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      timer_q <= '0;
      pin_n_q <= 1'b1;
    end else begin
      timer_q <= timer_d;
      pin_n_q <= pin_n_d;
    end
  end

  assign err_pin_n = pin_n_q;
endmodule
