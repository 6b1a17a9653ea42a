"""Modelled machines. Names, codes and rules follow the Linux drivers; the traffic is invented."""
from random import Random

import machines_amd
import machines_arm
import machines_intel
import machines_nvidia
from machines_nvidia import tegra410
from model import Machine

__all__ = ["MACHINES", "tegra410"]


def bare(rng: Random) -> Machine:
    """A virtual machine with no hardware counters."""
    return Machine([0])


MACHINES = {make.__name__.replace("_", "-"): make for make in [
    *machines_nvidia.MAKERS, *machines_amd.MAKERS, *machines_intel.MAKERS, *machines_arm.MAKERS, bare]}
