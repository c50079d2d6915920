from pathlib import Path

import pytest

from maifi_udp.system.linux import is_on_a_local_disk, usable_cores


def proc(folder, **files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(
    ("kind", "root", "line", "files", "cores"),
    [
        ("cgroup2", "/", "0::/a/b", {"a/b/cpu.max": "max 100000\n"}, 64),
        (
            "cgroup2",
            "/",
            "0::/a/b",
            {"a/b/cpu.max": "800000 100000", "a/cpu.max": "250000 100000"},
            2,
        ),
        ("cgroup2", "/", "0::/", {"cpu.max": "50000 100000\n"}, 1),
        ("cgroup", "/box", "3:cpu,cpuacct:/box", {"cpu.cfs_quota_us": "300000\n"}, 3),
        ("cgroup", "/", "3:cpu:/", {"cpu.cfs_quota_us": "-1\n"}, 64),
        ("cgroup", "/", "3:cpuset:/", {"cpu.cfs_quota_us": "100000\n"}, 64),
    ],
)
def test_a_cpu_quota_limits_the_cores(tmp_path, monkeypatch, kind, root, line, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    proc(tmp_path / "groups", **files, **{"cpu.cfs_period_us": "100000\n"})
    mount = f"30 20 0:26 {root} {tmp_path}/groups rw shared:4 - {kind} none rw\n"
    assert usable_cores(proc(tmp_path, cgroup=line + "\n", mountinfo=mount)) == cores


@pytest.mark.parametrize(
    ("path", "is_local"),
    [
        ("/a.db", True),
        ("/our home/a.db", False),
        ("/our home/ssd/a.db", True),
        ("/our homes", True),
    ],
)
def test_the_nearest_mount_says_whether_a_disk_is_local(tmp_path, path, is_local):
    mounts = [
        ("/", "ext4"),
        (r"/our\040home", "xfs"),
        (r"/our\040home", "nfs4"),
        (r"/our\040home/ssd", "xfs"),
    ]
    text = "".join(f"1 1 0:1 / {point} rw - {kind} source rw\n" for point, kind in mounts)
    assert is_on_a_local_disk(Path(path), proc(tmp_path, mountinfo=text)) is is_local


def test_without_proc_no_disk_is_taken_for_local(tmp_path):
    assert not is_on_a_local_disk(tmp_path, tmp_path)
