"""What `analyze` gives, and how it shows in a terminal and in a notebook."""
from __future__ import annotations

import json
from collections.abc import Iterable
from html import escape
from typing import Any
from urllib.parse import quote

from warplint._program import Input
from warplint._schema import Finding, Launch


def table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    def row(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(str(cell))}</{tag}>' for cell in cells) + "</tr>"

    return "<table>" + row("th", head) + "".join(row("td", cells) for cells in rows) + "</table>"


class Result:
    def __init__(self, given: Input) -> None:
        done = given.run("report", "--format=json")
        self._given = given
        self.report: dict[str, Any] = json.loads(done.stdout)
        self.launches: list[Launch] = self.report["launches"]
        self.notes: str = done.stderr
        self.errors: list[str] = [f"{error['file']}:{error['line']}: {error['message']}"
                                  for file in self.report["files"] for error in file["errors"]]

    @property
    def findings(self) -> list[Finding]:
        """With the remarks, and with those about the whole run."""
        return [*(finding for launch in self.launches for finding in launch["findings"]), *self.report["findings"]]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding["severity"] != "remark"]

    @property
    def nanoseconds(self) -> float:
        """Of all launches in the run on the first GPU, as the summary counts them."""
        return sum(launch["program_nanoseconds"] for launch in self.launches if launch["gpu"] == self.report["gpu"])

    def summary(self) -> str:
        return self._given.run("summary").stdout

    def page(self) -> str:
        """The HTML report, which draws each access's requests."""
        return self._given.run("report", "--format=html").stdout

    def __str__(self) -> str:
        return self._given.run("report").stdout

    def __repr__(self) -> str:
        return f"<warplint.Result: launches {len(self.launches)}, warnings {len(self.warnings)}, {self.nanoseconds / 1000:.3g} us>"

    def _repr_html_(self) -> str:
        """The tables stay where a notebook's viewer runs no scripts."""
        launches = table(("kernel", "gpu", "grid", "block", "microseconds", "bound by", "basis", "assumed"),
                         ((one["kernel"], one["gpu"], "x".join(map(str, one["grid"])), "x".join(map(str, one["block"])),
                           f"{one['nanoseconds'] / 1000:,.1f}", one["bottleneck"], one["basis"], "; ".join(one["assumptions"]))
                          for one in self.launches))
        warnings = table(("place", "rule", "warning"),
                         ((f"{one['file']}:{one['line']}", one["rule"], one["message"]) for one in self.warnings))
        return (launches + (warnings if self.warnings else "") + f"<pre>{escape(self.notes)}</pre>" +
                f'<iframe title="warplint report" sandbox="allow-scripts" style="width:100%;height:40em;border:0" '
                f'src="data:text/html;charset=utf-8,{quote(self.page())}"></iframe>')
