// esm_regs: the register file. The header of esm has the map.
//
// Parameters
//   CHANNELS       Width of the per-channel registers, 1 to 32.
//
// Ports
//   offset_i       Selects the register to read or write.
//   unmapped_o     It selects none.
//   write_i        At this edge, writes the bits of write_data_i that write_mask_i selects.
//   read_data_o    The selected register, or zero; combinational.
//   events_i       Bits to set in STATUS. Setting wins over clearing.
//   pending_i      Read back as PENDING.
//   The other outputs are the registers of the same names, as they stand.
module esm_regs #(
    parameter int CHANNELS = 8
) (
    input logic clk,
    input logic rst_n,

    input  logic [11:0] offset_i,
    output logic        unmapped_o,
    input  logic        write_i,
    input  logic [31:0] write_data_i,
    input  logic [31:0] write_mask_i,
    output logic [31:0] read_data_o,

    input  logic [CHANNELS-1:0] events_i,
    input  logic [        15:0] pending_i,
    output logic [CHANNELS-1:0] enable_o,
    output logic [CHANNELS-1:0] priority_o,
    output logic [CHANNELS-1:0] status_o,
    output logic [CHANNELS-1:0] pin_enable_o,
    output logic [        15:0] low_time_o
);
  localparam logic [11:0] ENABLE = 12'h000;
  localparam logic [11:0] PRIORITY = 12'h004;
  localparam logic [11:0] STATUS = 12'h008;
  localparam logic [11:0] PIN_ENABLE = 12'h00C;
  localparam logic [11:0] LOW_TIME = 12'h010;
  localparam logic [11:0] PENDING = 12'h014;

  localparam logic [15:0] LOW_TIME_RESET = 16'd4;

  logic [CHANNELS-1:0] enable_d, enable_q, priority_d, priority_q;
  logic [CHANNELS-1:0] status_d, status_q, pin_enable_d, pin_enable_q;
  logic [15:0] low_time_d, low_time_q;

  always_comb begin
    case (offset_i)
      ENABLE:     read_data_o = 32'(enable_q);
      PRIORITY:   read_data_o = 32'(priority_q);
      STATUS:     read_data_o = 32'(status_q);
      PIN_ENABLE: read_data_o = 32'(pin_enable_q);
      LOW_TIME:   read_data_o = 32'(low_time_q);
      PENDING:    read_data_o = 32'(pending_i);
      default:    read_data_o = '0;
    endcase
  end

  assign unmapped_o = offset_i > PENDING;

  // The ones that a write carries, and the selected register with the write applied.
  logic [31:0] ones, merged;
  assign ones   = write_data_i & write_mask_i;
  assign merged = (read_data_o & ~write_mask_i) | ones;

  logic [CHANNELS-1:0] cleared;
  assign cleared      = write_i && offset_i == STATUS ? ones[CHANNELS-1:0] : '0;

  assign status_d     = (status_q & ~cleared) | events_i;
  assign enable_d     = write_i && offset_i == ENABLE ? merged[CHANNELS-1:0] : enable_q;
  assign priority_d   = write_i && offset_i == PRIORITY ? merged[CHANNELS-1:0] : priority_q;
  assign pin_enable_d = write_i && offset_i == PIN_ENABLE ? merged[CHANNELS-1:0] : pin_enable_q;
  assign low_time_d   = write_i && offset_i == LOW_TIME ? merged[15:0] : low_time_q;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      enable_q     <= '0;
      priority_q   <= '0;
      status_q     <= '0;
      pin_enable_q <= '0;
      low_time_q   <= LOW_TIME_RESET;
    end else begin
      enable_q     <= enable_d;
      priority_q   <= priority_d;
      status_q     <= status_d;
      pin_enable_q <= pin_enable_d;
      low_time_q   <= low_time_d;
    end
  end

  assign enable_o     = enable_q;
  assign priority_o   = priority_q;
  assign status_o     = status_q;
  assign pin_enable_o = pin_enable_q;
  assign low_time_o   = low_time_q;

  // How many upper bits no register holds depends on CHANNELS.
  logic unused_bits;
  assign unused_bits = ^merged;
endmodule
