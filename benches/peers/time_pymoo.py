"""Run pymoo's NSGA-II, with its default operators, and print each run's hypervolume and seconds.

Each input line has `name`, `variables`, `reference`, `population`, `evaluations` and `seed`.
"""

import argparse
import time
from pathlib import Path

from common import print_line, read_lines, require

nsga2 = require("pymoo.algorithms.moo.nsga2", "pymoo")
indicators = require("pymoo.indicators.hv", "pymoo")
optimize = require("pymoo.optimize", "pymoo")
problems = require("pymoo.problems", "pymoo")
numpy = require("numpy", "numpy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="a JSON Lines file")
    for run in read_lines(parser.parse_args().runs):
        # Only these two suites have a size to choose.
        size = {"n_var": run["variables"]} if run["name"].startswith(("zdt", "dtlz")) else {}
        problem = problems.get_problem(run["name"], **size)
        algorithm = nsga2.NSGA2(pop_size=run["population"])
        began = time.perf_counter()
        front = optimize.minimize(problem, algorithm, ("n_eval", run["evaluations"]), seed=run["seed"]).F
        seconds = time.perf_counter() - began
        volume = 0.0 if front is None else indicators.HV(ref_point=numpy.array(run["reference"]))(front)
        print_line(hypervolume=float(volume), seconds=seconds)


if __name__ == "__main__":
    main()
