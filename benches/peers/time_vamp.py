"""Time VAMP's RRT-Connect and simplification, at its defaults, on tasks with joint goals.

Prints one line per task: name, solved, seconds (by VAMP's own clocks, so without scene set-up) and
length (in joint space; null if unsolved). Each run restarts VAMP's Halton sequence, so all the runs
of a task do the same work, and a search that fails is not repeated.
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

from common import RUNS, print_line, read_lines, require

vamp = require("vamp", "vamp-planner")


def roll_pitch_yaw(quat_xyzw: list[float]) -> list[float]:
    """Angles about the fixed x, y and z axes, in a form that stays accurate at a pitch of 90 degrees."""
    x, y, z, w = quat_xyzw
    half_sum, half_difference = math.atan2(z + x, w - y), math.atan2(z - x, w + y)
    pitch = 2 * math.atan2(math.hypot(w + y, z - x), math.hypot(w - y, z + x)) - math.pi / 2
    return [half_sum - half_difference, pitch, half_sum + half_difference]


def environment(task: dict[str, Any]) -> Any:
    """The task's obstacles, through the conversion that VAMP's MotionBenchMaker script uses.

    That turns cylinders into capsules, or into boxes in the scene family named "box".
    """
    problem = {"problem": task["name"].split("/")[0], "sphere": [], "cylinder": [], "box": []}
    for solid in task["scene"]["objects"]:
        pose = {
            "name": solid["name"],
            "position": solid["position"],
            "orientation_euler_xyz": roll_pitch_yaw(solid["quat_xyzw"]),
        }
        if "box" in solid:
            problem["box"].append(pose | {"half_extents": [side / 2 for side in solid["box"]]})
        elif "cylinder" in solid:
            problem["cylinder"].append(pose | solid["cylinder"])
        elif "sphere" in solid:
            problem["sphere"].append(pose | {"radius": solid["sphere"]})
        else:
            sys.exit(f"{task['name']}: {solid['name']} is not a box, a cylinder or a sphere")
    return vamp.problem_dict_to_vamp(problem)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robot", choices=vamp.robots)
    parser.add_argument("tasks", type=Path, help="a .jsonl batch, with each scene written out")
    arguments = parser.parse_args()

    robot, plan, planning, simplifying = vamp.configure_robot_and_planner_with_kwargs(arguments.robot, "rrtc")
    sampler = robot.halton()
    for task in read_lines(arguments.tasks):
        obstacles = environment(task)
        nanoseconds, length = [], None
        for _ in range(RUNS):
            sampler.reset()
            found = plan(task["start"], [task["goal"]["joints"]], obstacles, planning, sampler)
            if not found.solved:
                nanoseconds.append(found.nanoseconds)
                break
            simplified = robot.simplify(found.path, obstacles, simplifying, sampler)
            nanoseconds.append(found.nanoseconds + simplified.nanoseconds)
            length = simplified.path.cost()
        print_line(
            name=task["name"], solved=length is not None, seconds=min(nanoseconds) / 1e9, length=length
        )


if __name__ == "__main__":
    main()
