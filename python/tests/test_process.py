"""Signals, threads, forks, memory and the command."""

import json
import multiprocessing
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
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


@pytest.mark.parametrize("shape", [(9, 9), (1001, 1001), (3, 9, 9), (5000, 32, 32)])
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_out_is_untouched_by_an_error_after_the_last_generation(shape, error):
    def fail_at_the_end(done, total):
        if done == total:
            raise error

    array = np.ones(shape, np.uint8)
    with pytest.raises(error):
        swarlife.step(array, out=array, progress=fail_at_the_end)
    assert array.all()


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


@pytest.mark.skipif(sys.platform != "linux", reason="it limits Linux's address space")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_batch_near_a_memory_limit_raises_and_does_not_abort(threads):
    # Each limit is tried in a fork, which starts with no threads and no spare heap.
    script = f"""
import os, resource, numpy, swarlife
array = numpy.ones((100_000, 32, 32), numpy.uint8)
for mebibytes in [*range(40), *range(40, 400, 7)]:
    if os.fork() == 0:
        used = 1024 * int(open("/proc/self/status").read().split("VmSize:")[1].split()[0])
        resource.setrlimit(resource.RLIMIT_AS, (used + (mebibytes << 20),) * 2)
        # All the results go to the first board, which saves copying the parent's pages.
        out = numpy.lib.stride_tricks.as_strided(array, strides=(0, 32, 1))
        try:
            swarlife.step(array, out=out, threads={threads}, device="cpu")
        except MemoryError:
            os._exit(10 if array[0].all() else 11)
        os._exit(0 if array[0].sum() == 4 else 12)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
    codes = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(codes) == {"0", "10"}, codes


def test_the_command_is_installed():
    command = [Path(sys.executable).with_name("swarlife"), "run", "--soup", "--size", "63x65"]
    summary = json.loads(subprocess.check_output([*command, "-n", "100", "--json"]))
    assert summary["digest"] == Universe.soup((63, 65)).advance(100).digest
    assert subprocess.run([*command, "-n", "x"], capture_output=True, check=False).returncode == 2
