"""Time pymoo's NSGA-II on a front of time, energy and jerk, with SciPy's splines and Pinocchio's dynamics.

Each line of the input is a problem. For each, print the seconds of one run on one thread, and its front.
Limits are checked at samples only, and collisions are not checked.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

from common import print_line, read_lines, require

numpy = require("numpy", "numpy")
pinocchio = require("pinocchio", "pin")
interpolate = require("scipy.interpolate", "scipy")
nsga2 = require("pymoo.algorithms.moo.nsga2", "pymoo")
problems = require("pymoo.core.problem", "pymoo")
lhs = require("pymoo.operators.sampling.lhs", "pymoo")
optimize = require("pymoo.optimize", "pymoo")

NODES = 12
"""Gauss nodes in each segment, for the integrals and the limits. Fewer would miss peaks by percents."""


def reduced_model(urdf: str, joints: list[str]) -> Any:
    """The model of just these joints, each of which must have one coordinate."""
    model = pinocchio.buildModelFromUrdf(urdf)
    locked = [joint for joint in range(1, model.njoints) if model.names[joint] not in joints]
    model = pinocchio.buildReducedModel(model, locked, pinocchio.neutral(model))
    if list(model.names[1:]) != joints or model.nq != model.nv:
        sys.exit(f"{urdf}: Pinocchio orders the joints otherwise, or one is continuous")
    return model


def pose(task: dict[str, Any]) -> Any:
    """The task as pymoo's problem. The variables are the segments' seconds."""
    pool = pinocchio.ModelPool(reduced_model(task["urdf"], task["joints"]), 1)
    waypoints, degree = numpy.array(task["waypoints"]), task["degree"]
    rest = [(order, numpy.zeros(waypoints.shape[1])) for order in range(1, degree // 2 + 1)]
    nodes, weights = numpy.polynomial.legendre.leggauss(NODES)
    # JSON has no infinity, so a missing limit is null.
    lower, upper, *most = numpy.nan_to_num(numpy.array(task["limits"], dtype=float), nan=numpy.inf)
    lower[lower == numpy.inf] = -numpy.inf

    def evaluate(seconds: Any, out: dict[str, Any], *_: Any, **__: Any) -> None:
        times = numpy.concatenate([[0.0], seconds.cumsum()])
        spline = interpolate.make_interp_spline(times, waypoints, degree, bc_type=(rest, rest))
        half = seconds[:, None] / 2
        samples, widths = (times[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()
        q, v, a, jerk = (spline(samples, order) for order in range(4))
        torque = numpy.empty_like(q)
        pinocchio.rneaInParallel(1, pool, q.T, v.T, a.T, torque.T)
        out["F"] = [times[-1], widths @ (torque**2).sum(axis=1), widths @ (jerk**2).sum(axis=1)]
        shares = [(abs(used) / limit).max() for used, limit in zip((v, a, jerk, torque), most, strict=True)]
        out["G"] = [max(numpy.maximum(lower - q, q - upper).max(), -1.0), *(share - 1 for share in shares)]

    shortest, longest = task["segment_seconds"]
    problem = problems.ElementwiseProblem(
        n_var=len(waypoints) - 1, n_obj=3, n_ieq_constr=5, xl=shortest, xu=longest
    )
    problem._evaluate = evaluate
    return problem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    for task in read_lines(parser.parse_args().problems):
        problem, algorithm = pose(task), nsga2.NSGA2(pop_size=task["population"], sampling=lhs.LHS())
        began = time.perf_counter()
        result = optimize.minimize(problem, algorithm, ("n_gen", task["generations"]), seed=1)
        seconds = time.perf_counter() - began
        print_line(seconds=seconds, front=[] if result.F is None else result.F.tolist())


if __name__ == "__main__":
    main()
