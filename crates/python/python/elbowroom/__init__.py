"""Proven, near time-optimal motion for robot arms.

>>> import elbowroom
>>> cell = elbowroom.Cell("panda")
>>> cell.add_object("table", box=[1, 1, 0.04], position=[0.5, 0, -0.03])
[]
>>> move = cell.plan("ready", {"position": [0.5, 0.1, 0.3], "quat_xyzw": [1, 0, 0, 0]})
>>> time, position, velocity, acceleration = move.sample(0.01)

Keys and their meanings are those of task files. Units are metres, radians, seconds and kilograms.
"""

from elbowroom._batch import Batch
from elbowroom._cell import Cell
from elbowroom._core import VERSION, Spline
from elbowroom._errors import ElbowroomWarning, Error, GpuError, InvalidInput, NoSolution
from elbowroom._frames import FrameLibrary
from elbowroom._motions import Adapted, Followed, Front, FrontMember, Trajectory
from elbowroom._results import IkSolutions, JointPath, Result, Verdict
from elbowroom._run import run, run_batch, set_threads, task_schema, write_example
from elbowroom._shards import read_shards, run_shards
from elbowroom._values import Contact, Limits, Pose, Samples

__version__: str = VERSION
__all__ = [
    "Adapted",
    "Batch",
    "Cell",
    "Contact",
    "ElbowroomWarning",
    "Error",
    "Followed",
    "FrameLibrary",
    "Front",
    "FrontMember",
    "GpuError",
    "IkSolutions",
    "InvalidInput",
    "JointPath",
    "Limits",
    "NoSolution",
    "Pose",
    "Result",
    "Samples",
    "Spline",
    "Trajectory",
    "Verdict",
    "read_shards",
    "run",
    "run_batch",
    "run_shards",
    "set_threads",
    "task_schema",
    "write_example",
]

# Tracebacks, help and pickles then use the public names.
for _name in __all__:
    if globals()[_name].__module__ != __name__:
        globals()[_name].__module__ = __name__
