"""Packs executables as archives, wheels, npm packages and one bundle.

Usage: pack.py OUT EXECUTABLE...   Each lies in TARGET/PROFILE/, as cargo leaves it.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
VERSION: str = WORKSPACE["version"]
LICENSE: str = WORKSPACE["license"]
HOST = tomllib.loads((ROOT / "host/Cargo.toml").read_text())["package"]
DESCRIPTION: str = HOST["description"]
LICENSE_FILES = ["LICENSE-APACHE", "LICENSE-MIT"]

# Node's names for each target, and its wheel's. A static build suits either C library.
PLATFORMS = {
    "x86_64-unknown-linux-musl": (
        "linux",
        "x64",
        "manylinux_2_17_x86_64 musllinux_1_1_x86_64",
    ),
    "aarch64-unknown-linux-musl": (
        "linux",
        "arm64",
        "manylinux_2_17_aarch64 musllinux_1_1_aarch64",
    ),
    "x86_64-apple-darwin": ("darwin", "x64", "macosx_13_0_x86_64"),
    "aarch64-apple-darwin": ("darwin", "arm64", "macosx_13_0_arm64"),
    "x86_64-pc-windows-gnu": ("win32", "x64", "win_amd64"),
}


@dataclass
class Build:
    executable: Path
    target: str
    system: str
    cpu: str
    wheel_tags: str

    @classmethod
    def at(cls, executable: Path) -> "Build":
        target = executable.parent.parent.name
        return cls(executable, target, *PLATFORMS[target])

    @property
    def platform(self) -> str:
        return f"{self.system}-{self.cpu}"


def fill(folder: Path, *files: Path) -> Path:
    """Makes a folder that has these files, the licences and the README."""
    folder.mkdir(parents=True)
    for file in [*files, *(ROOT / name for name in [*LICENSE_FILES, "README.md"])]:
        shutil.copy(file, folder)
    return folder


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def write_tarball(path: Path, folder: Path, top: str) -> None:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(path, "w:gz", compresslevel=6) as tarball:
        tarball.add(folder, top, filter=without_owner)


def archive(build: Build, work: Path, out: Path) -> None:
    name = f"enclos-{VERSION}-{build.target}"
    folder = fill(work / name, build.executable)
    if build.system == "win32":
        shutil.make_archive(str(out / name), "zip", work, name)
    else:
        write_tarball(out / f"{name}.tar.gz", folder, name)


def wheel(build: Build, work: Path, out: Path) -> None:
    folder = work / f"wheel-{build.platform}"
    scripts = folder / f"enclos-{VERSION}.data/scripts"
    scripts.mkdir(parents=True)
    shutil.copy(build.executable, scripts)
    about = folder / f"enclos-{VERSION}.dist-info"
    (fill(about / "licenses") / "README.md").unlink()
    metadata = [
        "Metadata-Version: 2.4",
        "Name: enclos",
        f"Version: {VERSION}",
        f"Summary: {DESCRIPTION}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {name}" for name in LICENSE_FILES),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "README.md").read_text(encoding="utf-8"),
    ]
    (about / "METADATA").write_text("\n".join(metadata), encoding="utf-8")
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in build.wheel_tags.split())
    (about / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: enclos\nRoot-Is-Purelib: false\n{tags}"
    )
    subprocess.run(
        [sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", out], check=True
    )


def npm_package(
    name: str, file: Path, fields: dict[str, object], work: Path, out: Path
) -> None:
    folder = fill(work / f"npm-{name}", file)
    about = {"version": VERSION, "description": DESCRIPTION, "license": LICENSE}
    write_json(folder / "package.json", {"name": name, **about, **fields})
    write_tarball(out / f"{name}-{VERSION}.tgz", folder, "package")


def npm_packages(builds: list[Build], work: Path, out: Path) -> None:
    names = [f"enclos-{build.platform}" for build in builds]
    for name, build in zip(names, builds):
        only_on: dict[str, object] = {"os": [build.system], "cpu": [build.cpu]}
        npm_package(name, build.executable, only_on, work, out)
    launcher: dict[str, object] = {
        "bin": {"enclos": "enclos.cjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": dict.fromkeys(names, VERSION),
    }
    npm_package("enclos", HERE / "npm/enclos.cjs", launcher, work, out)


def bundle(builds: list[Build], work: Path, out: Path) -> None:
    folder = fill(work / "bundle", HERE / "bundle/launch")
    for build in builds:
        (folder / build.platform).mkdir()
        shutil.copy(build.executable, folder / build.platform)
    manifest = json.loads((HERE / "bundle/manifest.json").read_text())
    systems = sorted({build.system for build in builds})
    manifest |= {"version": VERSION, "compatibility": {"platforms": systems}}
    write_json(folder / "manifest.json", manifest)
    packed = shutil.make_archive(str(work / "packed"), "zip", folder)
    shutil.move(packed, out / f"enclos-{VERSION}.mcpb")


def main() -> None:
    out, *executables = map(Path, sys.argv[1:])
    builds = [Build.at(executable) for executable in executables]
    out.mkdir()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        for build in builds:
            archive(build, work, out)
            wheel(build, work, out)
        npm_packages(builds, work, out)
        bundle(builds, work, out)


if __name__ == "__main__":
    main()
