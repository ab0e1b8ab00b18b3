import numpy as np
import pytest

from benchmarks.kills import COMMANDS, Scene
from tests.faults.rig import posix_only


@posix_only
@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_does_no_harm_and_the_next_run_finishes_the_job(tmp_path, command):
    Scene(command, tmp_path, photos=9).kill(np.random.default_rng(0))
