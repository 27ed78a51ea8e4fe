"""Signals, threads, forks, memory and the command."""

import json
import multiprocessing
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import swarlife
from swarlife import Universe

# It never settles.
BUSY = {"rule": "B1357/S02468", "device": "cpu"}


def test_ctrl_c_from_another_thread_stops_at_a_whole_generation():
    universe, started = Universe.soup(1001, **BUSY), threading.Event()

    def interrupt():
        started.wait()
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        universe.advance(10**15, progress=lambda done, total: done and started.set())
    assert universe.generation > 0
    assert universe.digest == Universe.soup(1001, **BUSY).advance(universe.generation).digest


def test_a_stopped_step_leaves_out_as_it_was():
    array = Universe.soup(1001).to_numpy()
    before = array.copy()
    with pytest.raises(ZeroDivisionError):
        swarlife.step(array, 10**15, out=array, progress=lambda *_: 1 / 0, **BUSY)
    assert (array == before).all()


def test_progress_is_printed(capsys):
    Universe.soup(100).advance(1000, progress=True)
    assert "100% generation 1,000 of 1,000" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="it needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_use_old_and_new_universes():
    old = Universe.soup(3000, threads=3, **BUSY).advance(100)
    swarlife.step(old.to_numpy(), 100, **BUSY)

    def digests():
        stepped = Universe(swarlife.step(old.to_numpy(), 100, **BUSY))
        return stepped.digest, old.advance(100).digest

    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(digests()), daemon=True)
    child.start()
    assert results.get(timeout=60) == digests()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's figures")
@pytest.mark.parametrize("shape", [(12_000, 12_000), (2_000_000, 8, 8)])
def test_a_step_in_place_takes_under_three_bits_a_cell(shape):
    script = f"""
import numpy, swarlife
def peak():
    return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
array = numpy.ones({shape}, numpy.uint8)
before = peak()
swarlife.step(array, 2, out=array, threads=2)
print(8 * (peak() - before) / array.size)
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 3


def test_the_command_is_installed():
    command = [Path(sys.executable).with_name("swarlife"), "run", "--soup", "--size", "63x65"]
    summary = json.loads(subprocess.check_output([*command, "-n", "100", "--json"]))
    assert summary["digest"] == Universe.soup((63, 65)).advance(100).digest
    assert subprocess.run([*command, "-n", "x"], capture_output=True, check=False).returncode == 2
