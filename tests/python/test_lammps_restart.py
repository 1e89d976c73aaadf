"""Restart files are users' stored data, so every later release must open them.

A sample's in.read goes on from its file. Its expected.* are what LAMMPS wrote from in.write and
then in.more in one process, so they owe nothing to loup's writer or reader.
"""

import shutil
import struct
import zlib
from pathlib import Path

import pytest

from lammps_support import assert_same_text, lines_of, run_in
from support import ROOT

pytestmark = pytest.mark.usefixtures("loup")

SAMPLES = sorted((ROOT / "tests/samples").glob("restart-*"))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_file_of_an_earlier_release_goes_on_as_lammps_did(sample):
    shutil.copytree(sample, "loup")
    run_in("loup", (sample / "in.read").read_text())
    for kind in "thermo", "dump":
        assert_same_text(lines_of(Path("loup/out." + kind)),
                         lines_of(sample / f"expected.{kind}"), 1e-6, kind)


def test_a_newer_format_is_refused(loup):
    magic = b"loup checkpoint\0"
    stored = (SAMPLES[0] / "restart").read_bytes()
    assert stored.startswith(magic + struct.pack("<I", 1))
    newer = magic + struct.pack("<I", 99) + stored[len(magic) + 4:-4]
    Path("newer").write_bytes(newer + struct.pack("<I", zlib.crc32(newer)))
    error = loup(input="read_restart newer\n", status=2).stderr
    assert "newer has checkpoint format 99, which needs a newer loup" in error
