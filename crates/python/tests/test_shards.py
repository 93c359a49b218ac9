"""A task file into shards: here, resumed, and on a cluster that loses a worker."""

import json
import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import distributed
import elbowroom
import numpy as np
import psutil  # type: ignore[import-untyped]
import pytest
from conftest import untimed
from elbowroom import Cell, ElbowroomWarning, InvalidInput, _worker, read_shards, run_shards
from numpy.testing import assert_array_equal

COUNT, SIZE = 61, 4
SCENE = {"objects": [{"name": "block", "box": [0.3, 0.3, 0.3]}]}


def write_tasks(path: Path, shared: dict[str, Any]) -> Path:
    """With a blank line, a line that is no JSON, and some ends in collision."""
    ends = np.random.default_rng(0).uniform(-0.9, 0.9, (COUNT - 1, 2, 2)).tolist()
    tasks = [
        {"name": f"é{row}", "start": a, "goal": {"joints": b}, **shared} for row, (a, b) in enumerate(ends)
    ]
    lines = [json.dumps(task) for task in tasks]
    path.write_text("\n".join([*lines[:5], "", "{oops", *lines[5:]]) + "\n")
    return path


@pytest.fixture
def tasks(slider: Path) -> Path:
    robot = {"urdf": slider.name, "limits": {"acceleration": 2}}
    return write_tasks(slider.with_name("tasks.jsonl"), {"robot": robot, "scene": SCENE})


@pytest.fixture
def client(tmp_path: Path) -> Iterator[Any]:
    """Two worker processes, with as many threads as on large machines. Nothing listens beyond this one."""
    here = "127.0.0.1"
    dask: Any = distributed
    options = {"host": here, "protocol": "tcp://", "dashboard_address": f"{here}:0"}
    with (
        dask.LocalCluster(
            n_workers=2,
            threads_per_worker=16,
            scheduler_kwargs={"dashboard": False},
            worker_dashboard_address=None,
            local_directory=str(tmp_path / "dask"),
            silence_logs=100,
            **options,
        ) as cluster,
        dask.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def assert_same(first: list[Path], second: list[Path]) -> None:
    assert [path.name for path in first] == [path.name for path in second]
    for one, other in zip(first, second, strict=True):
        with np.load(one, allow_pickle=False) as a, np.load(other, allow_pickle=False) as b:
            assert a.files == b.files
            for key in set(a.files) - {"solve_seconds"}:
                assert_array_equal(a[key], b[key], strict=True)


def stop_after(count: int) -> Any:
    made = []

    def on_shard(path: Path) -> None:
        made.append(path)
        if len(made) == count:
            raise KeyboardInterrupt

    return on_shard


@pytest.mark.parametrize("job", ["plan", "path"])
def test_shards_hold_what_a_batch_gives(tasks: Path, tmp_path: Path, job: Any) -> None:
    names = run_shards(tasks, tmp_path / "out", shard_size=SIZE, job=job)
    batch = elbowroom.run_batch(tasks, job)
    assert len(names) == 16 and set(batch.status) == {"ok", "invalid"}
    assert [untimed(result) for result in read_shards(tmp_path / "out")] == [
        untimed(result) for result in batch
    ]
    columns = {
        key: np.concatenate([np.load(name)[key] for name in names]) for key in ("line", "status", "duration")
    }
    assert_array_equal(columns["line"], [*range(1, 6), *range(7, COUNT + 2)])
    assert_array_equal(columns["status"], batch.status)
    assert_array_equal(columns["duration"], batch.duration)


def test_resuming_makes_only_what_is_missing(tasks: Path, tmp_path: Path) -> None:
    folder, made = tmp_path / "out", list[Path]()
    with pytest.raises(KeyboardInterrupt):
        run_shards(tasks, folder, shard_size=SIZE, on_shard=stop_after(3))
    with pytest.raises(InvalidInput, match="not finished"):
        list(read_shards(folder))
    # What a killed process may leave.
    (folder / ".elbowroom-0.tmp").write_bytes(b"PK")
    with (folder / "inputs.jsonl").open("a") as log:
        log.write('["half')
    (folder / "shard-000001.npz").unlink()
    names = run_shards(tasks, folder, shard_size=SIZE, on_shard=made.append)
    assert made == [names[1], *names[3:]] and not list(folder.glob(".*"))
    assert_same(names, run_shards(tasks, tmp_path / "whole", shard_size=SIZE))
    assert run_shards(tasks, folder, shard_size=SIZE, on_shard=stop_after(1)) == names


def test_another_run_is_not_resumed(tasks: Path, tmp_path: Path) -> None:
    folder = tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        run_shards(tasks, folder, shard_size=SIZE, on_shard=stop_after(1))
    changes: dict[str, Any] = {
        "shard_size": 5,
        "seed": 1,
        "job": "path",
        "timeout": 9,
        "cell": Cell("ur5e"),
    }
    for key, value in changes.items():
        with pytest.raises(InvalidInput, match=f"`{key}`"):
            run_shards(tasks, folder, **{"shard_size": SIZE, key: value})
    for path, words in [(tasks.with_name("cube.obj"), r"cube\.obj"), (tasks, "`tasks`")]:
        path.write_text(path.read_text() + "\n")
        with pytest.raises(InvalidInput, match=words):
            run_shards(tasks, folder, shard_size=SIZE)
    (folder / "manifest.json").unlink()
    with pytest.raises(InvalidInput, match="no manifest"):
        run_shards(tasks, folder, shard_size=SIZE)
    assert len(list(folder.glob("*.npz"))) == 1


def test_bad_arguments_write_nothing(tasks: Path, tmp_path: Path) -> None:
    (tmp_path / "empty.jsonl").touch()
    cases: list[tuple[Path, dict[str, Any]]] = [
        (tasks, {"shard_size": 0}),
        (tasks, {"shard_size": 1e4}),
        (tasks, {"job": "walk"}),
        (tasks, {"timeout": -1}),
    ]
    for path, keys in [*cases, (tmp_path / "empty.jsonl", {}), (tmp_path / "missing.jsonl", {})]:
        with pytest.raises(InvalidInput):
            run_shards(path, tmp_path / "out", **keys)
    assert not (tmp_path / "out").exists()


def test_a_cluster_that_loses_a_worker(tasks: Path, slider: Path, tmp_path: Path, client: Any) -> None:
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = [
        link for process in processes for link in process.net_connections() if link.status == "LISTEN"
    ]
    assert {link.laddr.ip for link in listening} == {"127.0.0.1"}

    reads = tmp_path / "reads"

    def log_reads() -> None:
        """A worker digests each file when it has read it."""
        digest = vars(_worker)["digest_of_file"]

        def logged(path: Path) -> Any:
            with reads.open("a") as log:
                log.write(f"{os.getpid()} {path.name}\n")
            return digest(path)

        vars(_worker)["digest_of_file"] = logged

    client.run(log_reads)
    workers, made = list(client.run(os.getpid).values()), list[Path]()

    def stop_a_worker_midway(path: Path) -> None:
        made.append(path)
        if len(made) == 6:
            os.kill(workers[0], signal.SIGKILL)

    names = run_shards(
        tasks, tmp_path / "cluster", shard_size=SIZE, client=client, on_shard=stop_a_worker_midway
    )
    assert len(workers) == 2 and workers[0] not in client.run(os.getpid, on_error="ignore").values()
    assert sorted(made) == names
    assert_same(names, run_shards(tasks, tmp_path / "alone", shard_size=SIZE))
    logged = reads.read_text().splitlines()
    assert len(logged) == len(set(logged)) and f"{workers[1]} slider.urdf" in logged

    cell = Cell(slider, SCENE, limits={"acceleration": 2})
    slider.unlink()
    bare = write_tasks(tmp_path / "bare.jsonl", {})
    run_shards(bare, tmp_path / "cell", shard_size=25, client=client, cell=cell)
    pairs = zip(read_shards(tmp_path / "cell"), read_shards(tmp_path / "alone"), strict=True)
    assert all(one.status == other.status and (not one or one.spline == other.spline) for one, other in pairs)


def test_a_shard_of_unreadable_tasks_is_warned_of(tasks: Path, tmp_path: Path) -> None:
    tasks.with_name("cube.obj").unlink()
    with pytest.warns(ElbowroomWarning, match=r"cube\.obj") as caught:
        run_shards(tasks, tmp_path / "out", shard_size=SIZE)
    assert len(caught) == 1


def test_all_workers_work_and_must_find_every_mesh(
    tasks: Path, slider: Path, tmp_path: Path, client: Any, monkeypatch: pytest.MonkeyPatch
) -> None:
    run_shards(tasks, tmp_path / "out", shard_size=SIZE, client=client)
    counts = client.run(lambda: _worker._remote_worker.cache_info()[:2]).values()
    assert [(reused > 0, prepared) for reused, prepared in counts] == [(True, 1)] * 2

    (tmp_path / "share" / "parts").mkdir(parents=True)
    slider.with_name("cube.obj").rename(tmp_path / "share" / "parts" / "cube.obj")
    slider.write_text(slider.read_text().replace("cube.obj", "package://parts/cube.obj"))
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "share"))
    with pytest.raises(InvalidInput, match=r"not on a worker: .*cube\.obj"):
        run_shards(tasks, tmp_path / "lost", shard_size=SIZE, client=client)
    assert not list((tmp_path / "lost").glob("*.npz"))
