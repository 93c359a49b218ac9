"""Time one of OMPL's planners, with the collision checks left to the program that runs this script.

The first line of standard input is JSON: `lower`, `upper`, and `queries`, each a start and a goal. To check a
state, or the motion between two, the script prints `?` and their values, and reads 1 for free or 0.
It prints one JSON line per query: seconds, and length (after simplification; null if unsolved).
"""

import argparse
import json
import sys
import time
from typing import Any

from common import print_line, require

base = require("ompl.base", "ompl")
geometric = require("ompl.geometric", "ompl")
util = require("ompl.util", "ompl")


def is_free(dof: int, *states: Any) -> bool:
    """Ask about one state, or the straight motion between two."""
    print("?", *(state[joint] for state in states for joint in range(dof)), flush=True)
    return sys.stdin.readline().strip() == "1"


class Motions(base.MotionValidator):  # type: ignore[misc,name-defined]
    """Asks about a whole motion at once, which spares most of the calls."""

    def __init__(self, information: Any, dof: int) -> None:
        super().__init__(information)
        self.dof = dof

    def checkMotion(self, first: Any, last: Any) -> bool:
        return is_free(self.dof, first, last)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("planner", choices=["RRTConnect", "RRTstar", "PRM"])
    parser.add_argument("seconds", type=float, help="the most for one query; RRT* always takes it all")
    parser.add_argument("roadmap_seconds", type=float, help="for PRM to grow its roadmap before the queries")
    arguments = parser.parse_args()
    print_line(ready=True)
    cell = json.loads(sys.stdin.readline())

    util.setLogLevel(util.LogLevel.LOG_NONE)
    util.RNG.setSeed(1)
    dof = len(cell["lower"])
    space, bounds = base.RealVectorStateSpace(dof), base.RealVectorBounds(dof)
    for joint in range(dof):
        bounds.setLow(joint, cell["lower"][joint])
        bounds.setHigh(joint, cell["upper"][joint])
    space.setBounds(bounds)
    setup = geometric.SimpleSetup(space)
    setup.setStateValidityChecker(lambda state: is_free(dof, state))
    information = setup.getSpaceInformation()
    motions = Motions(information, dof)
    information.setMotionValidator(motions)
    planner = getattr(geometric, arguments.planner)(information)
    setup.setPlanner(planner)

    for index, query in enumerate(cell["queries"]):
        ends = [space.allocState(), space.allocState()]
        for state, values in zip(ends, query, strict=True):
            state[0:dof] = values
        setup.setStartAndGoalStates(*ends)
        setup.setup()
        if arguments.planner != "PRM":
            planner.clear()
        elif index == 0:
            planner.growRoadmap(arguments.roadmap_seconds)
        else:
            planner.clearQuery()
        began, length = time.perf_counter(), None
        setup.solve(arguments.seconds)
        if setup.haveExactSolutionPath():
            path, simplifier = setup.getSolutionPath(), setup.getPathSimplifier()
            simplifier.reduceVertices(path)
            simplifier.partialShortcutPath(path)
            length = path.length()
        print_line(seconds=time.perf_counter() - began, length=length)


if __name__ == "__main__":
    main()
