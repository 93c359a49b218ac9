"""The half of a `Cell` that describes it, edits it and answers questions about states."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from elbowroom import _core
from elbowroom._values import Array, Contact, Limits, Pose, Table

if TYPE_CHECKING:
    from collections.abc import Sequence

    from typing_extensions import Unpack

    from elbowroom._keys import ObjectKeys, PlacementKeys, PoseKeys, State


class Queries:
    """Each query takes `q` of shape (joints,) or (..., joints), or one state by name, and keeps its axes."""

    _core: _core.Cell

    @property
    def joint_names(self) -> list[str]:
        """The planned joints, in the order of every joint vector."""
        return self._core.joint_names()

    @property
    def link_names(self) -> list[str]:
        """The links and the named frames."""
        return self._core.link_names()

    @property
    def tool(self) -> str | None:
        """The link that poses are for, unless they name another."""
        return self._core.tool()

    @property
    def limits(self) -> Limits:
        """Those of the planned joints. Effort is what the torque reserve leaves."""
        return Limits(**self._core.limits())

    def state(self, state: State) -> Array:
        """Joint values in the planned order, from a dict by joint or the name of an SRDF state."""
        return self._core.state(state)

    def _states(self, q: Any) -> Any:
        return self._core.state(q) if type(q) is not np.ndarray and isinstance(q, (str, Mapping)) else q

    def fk(self, q: State, link: str | None = None) -> Pose:
        """Where `link`, or the tool, is in the world."""
        return Pose(*self._core.fk(self._states(q), link))

    def jacobian(self, q: State, link: str | None = None) -> Array:
        """Of shape (..., 6, joints): `link`'s linear and then angular velocity, in the world's axes."""
        return self._core.jacobian(self._states(q), link)

    def torque(
        self, q: State, velocity: ArrayLike | None = None, acceleration: ArrayLike | None = None
    ) -> Array:
        """Inverse dynamics, with held masses and no friction. Rates broadcast, and are 0 by default."""
        states = self._states(q)
        shape = np.shape(states)
        v, a = (np.broadcast_to(0.0 if rates is None else rates, shape) for rates in (velocity, acceleration))
        return self._core.torque(states, v, a)

    def collides(self, q: State) -> NDArray[np.bool_]:
        """Whether any two solids touch. Margins and joint ranges do not count."""
        return self._core.collides(self._states(q))[()]

    def is_valid(self, q: State) -> NDArray[np.bool_]:
        """Whether a state is within the joints' ranges and keeps every margin."""
        return self._core.is_valid(self._states(q))[()]

    def clearance(self, q: State) -> Array:
        """The distance between the moving links and the scene: 0 in contact, infinite with nothing to hit."""
        return self._core.clearance(self._states(q))[()]

    def contacts(self, q: State, within: float = 0.0) -> list[Contact]:
        """For one state, the checked pairs that touch or are nearer than `within`, nearest first."""
        return [Contact(*near) for near in self._core.contacts(self._states(q), within)]

    def sample_valid(self, count: int, *, seed: int = 0) -> Array:
        """Rows that are uniform among the valid states. The seed fixes them."""
        return self._core.sample_valid(count, seed)


class Edits:
    """An edit that raises changes nothing. Jobs that have begun, and their results, are not affected."""

    _core: _core.Cell

    @property
    def object_names(self) -> list[str]:
        """The objects of the scene, and then those that are held."""
        return self._core.object_names()

    @property
    def held(self) -> dict[str, str]:
        """Each held object, and the link that holds it."""
        return self._core.held()

    def object_pose(self, name: str) -> Pose:
        """Where an object of the scene is."""
        return Pose(*self._core.object_pose(name))

    def add_object(self, name: str, **keys: Unpack[ObjectKeys]) -> list[str]:
        """Adds an object with one shape, such as `box=[x, y, z]`, and returns any notes on it.

        The keys are those of an object in a task's scene.
        """
        return self._core.add_object({"name": name, **keys})

    def add_mesh(
        self, name: str, vertices: ArrayLike, triangles: ArrayLike, **keys: Unpack[PlacementKeys]
    ) -> list[str]:
        """Adds a mesh from arrays of shape (n, 3). A closed one is a solid, and an open one its surface."""
        return self._core.add_mesh({"name": name, "sphere": 0, **keys}, vertices, triangles)

    def add_cloud(
        self,
        name: str,
        points: ArrayLike,
        radius: float,
        *,
        scanned_at: State | None = None,
        exclude: Sequence[Table] | None = None,
        **keys: Unpack[PlacementKeys],
    ) -> list[str]:
        """Adds a ball around each point of an array of shape (..., 3), and returns notes on what was kept.

        Left out are points that are not finite, those in the boxes of `exclude`, and the robot's own if
        `scanned_at` says where it was.
        """
        cloud = {"file": "points", "radius": radius, "scanned_at": scanned_at, "exclude": exclude}
        return self._core.add_cloud({"name": name, "cloud": cloud, **keys}, points)

    def move_object(self, name: str, **pose: Unpack[PoseKeys]) -> None:
        """Gives an object of the scene a new position, a new orientation, or both."""
        self._core.move_object(name, pose)

    def remove_object(self, name: str) -> None:
        """Takes an object out of the scene, or out of the robot's hold."""
        self._core.remove_object(name)

    def attach(self, name: str, q: State, link: str | None = None) -> None:
        """Has `link`, or the tool, hold an object of the scene where it is when the robot is at `q`."""
        self._core.attach(name, link, q)

    def detach(self, name: str, q: State) -> None:
        """Leaves a held object in the scene, where it is when the robot is at `q`."""
        self._core.detach(name, q)

    def set_locked(self, values: Mapping[str, float]) -> None:
        """Gives new values to joints that are not planned, such as a gripper's."""
        self._core.set_locked(dict(values))
