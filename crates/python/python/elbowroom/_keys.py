"""The keyword arguments of jobs and edits, for type checkers. Each is the task file's key of that name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from elbowroom._values import FileName, Table

State: TypeAlias = ArrayLike | Mapping[str, float]
"""Joint values in the planned order or by name, or the name of an SRDF state."""
Goal: TypeAlias = ArrayLike | Table | Sequence[Any]
"""Joint values, an SRDF state's name, "stop", a `Pose` or a goal's keys; or a list of those."""
Choice: TypeAlias = Literal["fastest", "smoothest", "least-energy", "knee"] | Table


class TaskKeys(TypedDict, total=False):
    name: str | Sequence[str] | None
    seed: ArrayLike | None
    timeout: ArrayLike | None


class TermsKeys(TypedDict, total=False):
    start_velocity: State | None
    start_acceleration: State | None
    retreat: ArrayLike | None
    touch: Sequence[Sequence[str]] | None
    keep: Table | None
    tool_speed: ArrayLike | None
    speed_scale: ArrayLike | None
    duration: ArrayLike | None


class PlanKeys(TaskKeys, TermsKeys, total=False):
    seeding: Literal["search", "mppi"] | None


class IkKeys(TaskKeys, total=False):
    solutions: int | None


class CheckKeys(TermsKeys, total=False):
    name: str | None
    follow: Table | None
    pareto: Table | None
    waypoints: ArrayLike | Sequence[State | Table] | FileName | None


class FollowKeys(TaskKeys, total=False):
    link: str | None
    frame: str | None
    corner_radius: float | None
    smooth: bool | None
    closed: bool | None
    directions: ArrayLike | FileName | None
    cone: float | None
    axis: ArrayLike | None
    side_directions: ArrayLike | FileName | None
    side_axis: ArrayLike | None
    up_cone: float | None
    speed: float | None
    ramps: bool | None
    pin_start: bool | None
    from_start: bool | None
    to_start: bool | None


class ParetoKeys(TaskKeys, total=False):
    degree: int | None
    segment_seconds: ArrayLike | None
    population: int | None
    generations: int | None
    encoding: Literal["segments", "polynomial"] | None
    choose: Choice | None


class AdaptKeys(TaskKeys, total=False):
    duration: float | None
    minimize: Literal["change", "energy", "tracking"] | None


class PoseKeys(TypedDict, total=False):
    position: ArrayLike | None
    quat_xyzw: ArrayLike | None
    quat_wxyz: ArrayLike | None
    rpy: ArrayLike | None


class PlacementKeys(PoseKeys, total=False):
    margin: float | None
    attached_to: str | None
    touch: Sequence[str] | None
    mass: float | None


class ObjectKeys(PlacementKeys, total=False):
    box: ArrayLike | None
    sphere: float | None
    cylinder: Mapping[str, float] | None
    capsule: Mapping[str, float] | None
    mesh: Table | None
    cloud: Table | None


class RobotKeys(TypedDict, total=False):
    srdf: FileName | None
    xacro_args: Mapping[str, Any] | None
    joint_limits: FileName | None
    visual_geometry: bool | None
    package_paths: Sequence[FileName] | None
    joints: Sequence[str] | None
    group: str | None
    locked: Mapping[str, float] | None
    frames: Mapping[str, Table] | None
    tool: str | None
    base: Table | None
    ignore_pairs: Sequence[Sequence[str]] | None
    margin: float | None
    self_margin: float | None
    limits: Table | None
    torque_reserve: float | None
    friction: bool | None
