"""Time `movement_primitives` as it fits a DMP and rolls it out, and print the seconds and the greatest error.

Each line of the input has even `times` from 0, `positions` row after row, and the `weights` for each joint.
"""

import argparse
import timeit
from pathlib import Path
from typing import Any

from common import RUNS, print_line, read_lines, require

require("pytransform3d", "pytransform3d")  # the peer imports it, but does not install it
primitives = require("movement_primitives.dmp", "movement_primitives")
numpy = require("numpy", "numpy")


def measure(record: dict[str, Any]) -> None:
    times = numpy.array(record["times"])
    positions = numpy.array(record["positions"]).reshape(len(times), -1)

    def replay() -> Any:
        dmp = primitives.DMP(
            n_dims=positions.shape[1],
            execution_time=times[-1],
            dt=times[1],
            n_weights_per_dim=record["weights"],
            int_dt=times[1],
        )
        dmp.imitate(times, positions)
        # Its default integrator is compiled, and takes one step for each row.
        return dmp.open_loop()

    found_times, found = replay()
    at_rows = numpy.column_stack([numpy.interp(times, found_times, joint) for joint in found.T])
    seconds = min(timeit.repeat(replay, number=1, repeat=RUNS))
    print_line(seconds=seconds, error=float(numpy.abs(at_rows - positions).max()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    for record in read_lines(parser.parse_args().recordings):
        measure(record)


if __name__ == "__main__":
    main()
