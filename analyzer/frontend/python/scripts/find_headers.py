"""Write where this Python's packages keep their headers, without importing one.

    find_headers.py ANSWER.json
"""
from __future__ import annotations

import importlib.util
import json
import sys
import sysconfig
from pathlib import Path


def root_of(package: str) -> Path | None:
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


def folders_of(package: str, *names: str) -> list[str]:
    root = root_of(package)
    return [str(root / name) for name in names if root and (root / name).is_dir()]


def standard_of_torch() -> str:
    root = root_of("torch")
    builder = root / "utils/cpp_extension.py" if root else None
    return "-std=c++20" if builder and builder.is_file() and b"-std=c++20" in builder.read_bytes() else "-std=c++17"


def main() -> None:
    own = Path(sysconfig.get_path("include"))
    python = [str(own)] if (own / "Python.h").is_file() else []
    torch = folders_of("torch", "include", "include/torch/csrc/api/include")
    # A wheel of PyTorch holds the pybind11 that it was built with; conda's package depends on one.
    pybind11 = torch if folders_of("torch", "include/pybind11") else folders_of("pybind11", "include")
    packages = {"python": python,
                "torch": torch and list(dict.fromkeys(torch + pybind11 + python)),
                "pybind11": pybind11 and pybind11 + python,
                "tvm_ffi": folders_of("tvm_ffi", "include"),
                "cupy": folders_of("cupy", "_core/include")}
    Path(sys.argv[1]).write_text(json.dumps({
        "interpreter": sys.executable, "standard": standard_of_torch(),
        "packages": [{"name": name, "folders": folders} for name, folders in packages.items() if folders]}))


if __name__ == "__main__":
    main()
