"""Writes reference.json: Pinocchio's poses, Jacobians and torques for branches.urdf.

Run it with the Python packages `pin` and `numpy`. Pinocchio treats every joint as free here, and the
mimics are applied around it as the linear map `coupling`.
"""

import json
from pathlib import Path

import numpy as np
import pinocchio as pin

FOLDER = Path(__file__).parent
# Follower: source, multiplier, offset. A source comes before its followers.
MIMICS = {"curl": ("wrist", -0.5, 0.2), "nail": ("curl", 0.03, 0.01), "balance": ("lift", -1.0, 0.1)}
LINKS = ["bracket", "nail", "weight", "tray"]


def case(planned, locked, base, seed):
    model = pin.buildModelFromUrdf(str(FOLDER / "branches.urdf"))
    data, names = model.createData(), list(model.names)[1:]
    coupling = np.array([[float(name == joint) for joint in planned] for name in names])
    rest = np.array([locked.get(name, 0.0) for name in names])
    for name, (source, multiplier, offset) in MIMICS.items():
        coupling[names.index(name)] = multiplier * coupling[names.index(source)]
        rest[names.index(name)] = multiplier * rest[names.index(source)] + offset

    world = pin.SE3(pin.rpy.rpyToMatrix(*base[3:]), np.array(base[:3]))
    model.gravity.linear = world.rotation.T @ [0, 0, -9.81]
    q, v, a = np.random.default_rng(seed).uniform(-2, 2, (3, len(planned))).round(3)
    full = pin.integrate(model, pin.neutral(model), coupling @ q + rest)
    pin.framesForwardKinematics(model, data, full)
    links = {}
    for link in LINKS:
        frame = model.getFrameId(link, pin.FrameType.BODY)
        pose = (world * data.oMf[frame]).homogeneous[:3]
        jacobian = pin.computeFrameJacobian(model, data, full, frame, pin.LOCAL_WORLD_ALIGNED)
        jacobian = np.kron(np.eye(2), world.rotation) @ jacobian @ coupling
        links[link] = {"pose": rounded(pose), "jacobian": rounded(jacobian)}
    torque = coupling.T @ pin.rnea(model, data, full, coupling @ v, coupling @ a)
    state = {"q": rounded(q), "v": rounded(v), "a": rounded(a), "torque": rounded(torque)}
    return {"planned": planned, "locked": locked, "base": base, **state, "links": links}


def rounded(array):
    """Row by row."""
    return array.round(12).ravel().tolist()


EVERY = ["wrist", "turn", "lift", "reach", "feed"]
TILTED = [0.3, -0.2, 0.5, 0.7, -0.4, 2.0]
CASES = [
    case(EVERY, {}, [0.0] * 6, 1),
    case(EVERY, {}, TILTED, 2),
    case(["reach", "turn", "wrist"], {"lift": 0.7, "feed": -0.1}, TILTED, 3),
    case(["lift"], {"turn": -4.0, "reach": 0.3, "wrist": 1.1}, TILTED, 4),
]
(FOLDER / "reference.json").write_text("[\n" + ",\n".join(map(json.dumps, CASES)) + "\n]\n")
