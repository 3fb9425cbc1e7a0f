#!/usr/bin/env python3
"""Make the wheel of the Python package, with the program from the portable tarball inside it.

    make_wheel.py warplint-VERSION-Linux.tar.gz

The wheel is written beside the tarball. Its tag names the newest glibc that a file in it asks for.
"""
import base64
import hashlib
import platform
import re
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = ROOT / "analyzer/tools/python"
METADATA = """Metadata-Version: 2.1
Name: warplint
Version: {version}
Summary: Predicts the memory traffic and the time of CUDA and Triton kernels, without a GPU
Requires-Python: >=3.9
Provides-Extra: triton
Requires-Dist: triton>=3.3; extra == "triton"
Description-Content-Type: text/markdown

"""


def native_files(tarball: Path) -> dict[str, tuple[bytes, int]]:
    with tarfile.open(tarball) as archive:
        return {"warplint/native/" + member.name.split("/", 1)[1]: (file.read(), member.mode)
                for member in archive if not member.isdir() and (file := archive.extractfile(member))}


def platform_tag(files: dict[str, tuple[bytes, int]]) -> str:
    programs = [content for content, _ in files.values() if content.startswith(b"\x7fELF")]
    needed = max(int(minor) for content in programs for minor in re.findall(rb"\0GLIBC_2\.(\d+)", content))
    return f"manylinux_2_{max(needed, 17)}_{platform.machine()}"  # pip knows no older one on every processor


def main() -> None:
    tarball = Path(sys.argv[1])
    version = tarball.name.split("-")[1]
    files = native_files(tarball)
    tag, about = f"py3-none-{platform_tag(files)}", f"warplint-{version}.dist-info"
    texts = {str(path.relative_to(PACKAGE)): path.read_text(encoding="utf-8") for path in sorted(PACKAGE.glob("warplint/*.*"))}
    texts[f"{about}/METADATA"] = METADATA.format(version=version) + (ROOT / "README.md").read_text(encoding="utf-8")
    texts[f"{about}/LICENSE"] = (ROOT / "LICENSE").read_text(encoding="utf-8")
    texts[f"{about}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: warplint\nRoot-Is-Purelib: false\nTag: {tag}\n"
    texts[f"{about}/entry_points.txt"] = "[console_scripts]\nwarplint = warplint.__main__:main\n"
    files.update({name: (text.encode(), 0o644) for name, text in texts.items()})
    record = "".join(f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}\n"
                     for name, (content, _) in files.items())
    files[f"{about}/RECORD"] = f"{record}{about}/RECORD,,\n".encode(), 0o644
    with zipfile.ZipFile(wheel := tarball.with_name(f"warplint-{version}-{tag}.whl"), "w") as archive:
        for name, (content, mode) in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    print(wheel)


if __name__ == "__main__":
    main()
