"""Crashes of the machine under a run on several ranks."""
from crashes import DECKS, Study
from test_mpi import MPIRUN, OPEN_MPI, needs_mpi


@needs_mpi
def test_ranks_recover_from_crashes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in OPEN_MPI.items():
        monkeypatch.setenv(name, value)
    study = Study(**DECKS["all fields"], launcher=[MPIRUN, "-np", "2"])
    study.try_crashes(8, seed=4)
