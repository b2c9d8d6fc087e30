"""Work for the worker and for jobs, which import it by name."""

import os
import resource
import signal
import time

from genomil.core.errors import InputError


def refuse(*_):
    raise InputError("That file is no good.")


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def exhaust_memory(*_):
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    return bytearray(2**32)


def chatter(value):
    print("a library's greeting")
    return value


def count(scratch, progress):
    (scratch / "upload.maf").write_text("private")
    for step in range(3):
        progress("Counting", step + 1, 3)
    return "three"


def linger(scratch, progress):
    count(scratch, progress)
    time.sleep(300)


def fill_disk(scratch, progress):
    with open("/dev/full", "w", encoding="ascii") as full:  # noqa: PTH123
        full.write("x")


def wait_for_leave(folder):
    (folder / "started").touch()
    while not (folder / "leave").exists():
        time.sleep(0.02)
