"""An AXI4-Lite manager for 32-bit registers."""

from collections.abc import Iterator
from typing import NamedTuple

from cocotb.handle import HierarchyObject

from channels import Sink, Source

OKAY = 0


class Address(NamedTuple):
    addr: int


class WriteData(NamedTuple):
    data: int
    strb: int


class WriteResponse(NamedTuple):
    resp: int


class ReadData(NamedTuple):
    data: int
    resp: int


class AxiLiteManager:
    """Makes accesses that wait for their response, and fail unless it is OKAY."""

    def __init__(
        self, dut: HierarchyObject, prefix: str, stalls: Iterator[bool]
    ) -> None:
        self._aw = Source(dut, prefix + "aw", Address, stalls)
        self._w = Source(dut, prefix + "w", WriteData, stalls)
        self._b = Sink(dut, prefix + "b", WriteResponse, stalls)
        self._ar = Source(dut, prefix + "ar", Address, stalls)
        self._r = Sink(dut, prefix + "r", ReadData, stalls)

    async def write(self, addr: int, data: int) -> None:
        self._aw.send(Address(addr))
        self._w.send(WriteData(data, 0xF))
        b = await self._b.recv()
        assert b.resp == OKAY, f"write to {addr:#x} gave response {b.resp}"

    async def read(self, addr: int) -> int:
        self._ar.send(Address(addr))
        r = await self._r.recv()
        assert r.resp == OKAY, f"read of {addr:#x} gave response {r.resp}"
        return r.data
