"""The most used fields of the JSON. docs/json.md describes them, and the others."""
from __future__ import annotations

from typing import Literal, TypedDict

Basis = Literal["exact", "estimated", "assumed", "unknown"]


class Place(TypedDict):
    file: str
    line: int
    column: int


class Access(Place, total=False):
    """One whose basis is unknown has no figures."""
    space: str
    operation: str
    bytes: int
    object: str
    address: str
    basis: Basis
    reason: str
    requests: float
    transactions: float
    ideal_transactions: float
    transactions_per_request: float
    l1_hit_rate: float | None
    l2_hit_rate: float | None


class Finding(Place):
    rule: str
    severity: Literal["remark", "warning", "error"]
    kernel: str
    message: str
    problem: str
    remedy: str
    gain_nanoseconds: float
    basis: Basis


class Registers(TypedDict):
    count: int
    spill_bytes: int
    source: Literal["compiler", "estimate"]


class Launch(TypedDict):
    kernel: str
    gpu: str
    definition: Place
    site: Place | None
    count: int | None
    grid: list[int]
    block: list[int]
    dynamic_shared_bytes: int
    arguments: dict[str, str]
    assumptions: list[str]
    nanoseconds: float
    program_nanoseconds: float
    floor_nanoseconds: float
    part_nanoseconds: dict[str, float]
    bottleneck: str
    basis: Basis
    blocks_per_sm: int
    waves: float
    registers: Registers
    metrics: dict[str, float]
    metric_basis: dict[str, Basis]
    accesses: list[Access]
    findings: list[Finding]


class Variant(TypedDict):
    rank: int
    too_close: bool
    kernel: str
    values: dict[str, str]
    block: list[int]
    grid: list[int]
    as_written: bool
    nanoseconds: float
    of_best: float
    bottleneck: str
    basis: Basis


class Ranking(TypedDict):
    kernel: str
    site: Place
    gpu: str
    sizes: dict[str, str]
    variants: list[Variant]
