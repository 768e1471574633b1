"""The cache of facts may save time, and may never change an answer."""

import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def cached(project):
    project.write({f"f{n}.c": f"int f{n}(int fd) {{ return read(fd, b, {n}); }}" for n in range(8)})
    return project


def mapped(project, *words, **options):
    return project.json("--rank-only", "--no-clang", *words, **options)["files"]


def entries(project):
    return sorted(project.home.glob(".cache/bugs/facts/*/*"))


def identities(project):
    return [entry.stat().st_ino for entry in entries(project)]


def test_a_warm_run_parses_only_what_changed(cached):
    cold = mapped(cached)
    written = identities(cached)
    assert len(written) == 8
    assert (mapped(cached), identities(cached)) == (cold, written)

    source = cached.root / "f0.c"
    times = source.stat()
    source.write_text(source.read_text().replace("f0", "g0"))
    os.utime(source, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "g0" in [function["name"] for file in mapped(cached) for function in file["functions"]]
    assert len(set(identities(cached)) - set(written)) == 1


def test_a_damaged_entry_is_a_miss_and_is_mended(cached):
    cold = mapped(cached)
    files = entries(cached)
    sound = [entry.read_bytes() for entry in files]
    files[0].write_bytes(b"")
    files[1].write_bytes(sound[1][:-4])
    files[2].write_bytes(sound[2].replace(b"read", b"reed"))
    files[3].write_bytes(sound[4])
    files[4].unlink()
    os.mkfifo(files[4])
    assert mapped(cached) == cold
    assert all(entry.is_file() for entry in files)
    assert [entry.read_bytes()[8:60] for entry in files] == [entry[8:60] for entry in sound]
    assert b"reed" not in files[2].read_bytes()


def test_runs_may_share_a_cache_at_once(cached):
    expected = mapped(cached, "--no-cache")
    assert entries(cached) == []
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: mapped(cached), range(4))) == [expected] * 4
    assert len(entries(cached)) == 8


def test_a_cache_that_cannot_be_written_is_harmless(cached):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    expected = mapped(cached, "--no-cache")
    assert mapped(cached, preexec_fn=fill_the_disk) == expected
    assert entries(cached) == []
    (cached.home / "file").touch()
    assert mapped(cached, env={"XDG_CACHE_HOME": str(cached.home / "file")}) == expected


def test_the_number_of_workers_changes_nothing(cached):
    assert mapped(cached, "--no-cache", "-j", "1") == mapped(cached, "--no-cache", "-j", "7")
