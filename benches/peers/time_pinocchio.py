"""Time Pinocchio's inverse dynamics on one thread, and print the seconds per call.

The loop over states runs inside Pinocchio, so Python's overhead is spread over a whole batch.
"""

import argparse
import sys
import timeit

from common import RUNS, print_line, require

pinocchio = require("pinocchio", "pin")
numpy = require("numpy", "numpy")

STATES = 1000
"""Enough to hide the cost of the call, and few enough to stay in the cache."""

BATCHES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("urdf")
    parser.add_argument("joints", nargs="*", help="the joints that move, with the rest locked; default: all")
    arguments = parser.parse_args()

    model = pinocchio.buildModelFromUrdf(arguments.urdf)
    if unknown := set(arguments.joints) - set(model.names):
        sys.exit(f"{arguments.urdf} has no moving joint named {', '.join(sorted(unknown))}")
    if arguments.joints:
        locked = [joint for joint in range(1, model.njoints) if model.names[joint] not in arguments.joints]
        model = pinocchio.buildReducedModel(model, locked, pinocchio.neutral(model))

    # One state per column, in Eigen's own layout, so that nothing is copied on the way in or out.
    offsets, velocities, accelerations, torques = (
        block.T for block in numpy.random.default_rng(0).uniform(-1, 1, (4, STATES, model.nv))
    )
    positions = numpy.array([pinocchio.integrate(model, pinocchio.neutral(model), q) for q in offsets.T]).T
    pool = pinocchio.ModelPool(model, 1)
    seconds = timeit.repeat(
        lambda: pinocchio.rneaInParallel(1, pool, positions, velocities, accelerations, torques),
        number=1,
        repeat=RUNS * BATCHES,
    )
    print_line(seconds=min(seconds) / STATES)


if __name__ == "__main__":
    main()
