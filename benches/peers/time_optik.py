"""Time OptIK on one thread, from the middle of the joint ranges, with no collision checks.

Prints the mean seconds per pose, failures included, and the share of poses that were met within
1e-4 m and 1e-3 rad. Python's overhead, measured on a call to forward kinematics, is taken off.
"""

import argparse
import math
import timeit
from functools import partial
from pathlib import Path
from typing import Any

from common import RUNS, print_line, read_lines, require

optik = require("optik", "optik-py")
numpy = require("numpy", "numpy")

POSITION_TOLERANCE = 1e-4
ANGLE_TOLERANCE = 1e-3


def transform(pose: dict[str, Any]) -> Any:
    """The pose as a homogeneous matrix."""
    x, y, z, w = numpy.array(pose["quat_xyzw"]) / math.hypot(*pose["quat_xyzw"])
    cross = numpy.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = numpy.eye(4)
    matrix[:3, :3] += 2 * (w * cross + cross @ cross)
    matrix[:3, 3] = pose["position"]
    return matrix


def is_met(reached: Any, target: Any) -> bool:
    """Whether one homogeneous matrix is within the tolerances of another."""
    error = numpy.linalg.solve(target, reached)
    cosine = (numpy.trace(error[:3, :3]) - 1) / 2
    return bool(math.hypot(*error[:3, 3]) <= POSITION_TOLERANCE and cosine >= math.cos(ANGLE_TOLERANCE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urdf")
    parser.add_argument("base_link")
    parser.add_argument("tip_link")
    parser.add_argument("poses", type=Path, help="lines of position and quat_xyzw, in the base link's frame")
    arguments = parser.parse_args()

    robot = optik.Robot.from_urdf_file(arguments.urdf, arguments.base_link, arguments.tip_link)
    robot.set_parallelism(1)
    # OptIK stops on the squared norm of the whole pose error, so this meets both tolerances.
    config = optik.SolverConfig(tol_f=POSITION_TOLERANCE**2)
    seed = [(a + b) / 2 if math.isfinite(b - a) else 0.0 for a, b in zip(*robot.joint_limits(), strict=True)]

    seconds, solved = 0.0, 0
    targets = [transform(pose) for pose in read_lines(arguments.poses)]
    for target in targets:
        solve = partial(robot.ik, config, target.tolist(), seed)
        solution = solve()
        solved += solution is not None and is_met(robot.fk(solution[0]), target)
        seconds += min(timeit.repeat(solve, number=1, repeat=RUNS if solution else 1))
    overhead = min(timeit.repeat(partial(robot.fk, seed), number=1, repeat=1000))
    print_line(seconds=seconds / len(targets) - overhead, solved=solved / len(targets))


if __name__ == "__main__":
    main()
