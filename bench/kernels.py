"""The hot kernels' shares of this machine's peaks: kernel_probe.cc."""

import os
import subprocess
from argparse import Namespace
from pathlib import Path

from measure import built, print_heading, print_row


def shares(_: Namespace, __: Path) -> None:
    probe = built("kernel_probe")
    best = subprocess.check_output([probe], text=True)
    avx2 = subprocess.check_output([probe, "avx2"], text=True, env=os.environ | {"OPENBLAS_CORETYPE": "Haswell"})
    print_heading("One core", ["", "rate", "share", "held to AVX2", "share"])
    for own, held in zip(best.splitlines(), avx2.splitlines(), strict=True):
        print_row(*own.split("\t"), *held.split("\t")[1:])
