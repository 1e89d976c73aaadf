"""What a folder may hold after a crash of the machine, given the calls that a program made in it.

Only what was synced is sure to be there: a file's contents up to its last sync, and the names up to
the last sync of the folder. Of the rest any part may have arrived, sector by sector.
"""
import os
import shutil
from collections import namedtuple
from pathlib import Path

Call = namedtuple("Call", "kind name number data")
FOLDER = "."


def read_calls(log, folder):
    """The calls in `folder` that tests/support/record_writes.cpp has logged."""
    def name_of(path):
        return os.path.relpath(path.decode(), os.path.realpath(folder))

    calls = []
    with open(log, "rb") as file:
        while line := file.readline():
            kind, path, number, size = line.split(b"\t")
            name, data = name_of(path), file.read(int(size))
            if not name.startswith(".."):
                calls.append(Call(kind.decode(), name, int(number),
                                  name_of(data) if kind == b"rename" else data))
    return calls


def pieces(call, size):
    """A write, cut at the multiples of `size`."""
    end = call.number + len(call.data)
    for block in range(call.number // size * size, end, size):
        first = max(block, call.number)
        yield call._replace(number=first,
                            data=call.data[first - call.number:block + size - call.number])


class File:
    def __init__(self):
        self.calls = []  # its writes and changes of size
        self.synced = 0  # how many of these are sure to be on the disk

    def crash(self, chance):
        # Rare losses leave a file that looks sound, which is the harder case.
        loss = chance.choice([0, 0.01, 0.05, 0.2, 0.5, 0.9, 1])
        size = chance.choice([512, 4096, 1 << 40])
        later, self.calls = self.calls[self.synced:], self.calls[:self.synced]
        for call in later:
            parts = pieces(call, size) if call.kind == "write" else [call]
            self.calls += [part for part in parts if chance.random() >= loss]
        self.synced = len(self.calls)

    def save(self, path):
        with open(path, "wb", buffering=0) as file:
            for call in self.calls:
                if call.kind == "write":
                    os.pwrite(file.fileno(), call.data, call.number)
                else:
                    file.truncate(call.number)


class Disk:
    def __init__(self):
        self.files = {}  # by name, as a program sees them
        self.synced = {}  # likewise, as of the last sync of the folder
        self.changes = []  # of names since then; each gives names their file, or None

    def replay(self, calls):
        for call in calls:
            if call.kind == "sync" and call.name == FOLDER:
                self.synced, self.changes = dict(self.files), []
            elif call.kind == "sync":
                self.files[call.name].synced = len(self.files[call.name].calls)
            elif call.kind in ("write", "resize"):
                self.files[call.name].calls.append(call)
            elif call.kind == "rename":
                self.change({call.name: None, call.data: self.files[call.name]})
            elif call.kind == "remove":
                self.change({call.name: None})
            elif call.name not in self.files:
                self.change({call.name: File()})

    def change(self, names):
        self.changes.append(names)
        self.files = {name: file for name, file in {**self.files, **names}.items() if file}

    def crash(self, chance):
        later, self.files = self.changes, self.synced
        self.changes = []
        for names in later:
            if chance.random() < 0.5:
                self.change(names)
        self.synced, self.changes = dict(self.files), []
        for file in self.files.values():
            file.crash(chance)

    def save(self, folder):
        """Makes `folder` hold what a program would see."""
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir()
        for name, file in self.files.items():
            file.save(Path(folder, name))
