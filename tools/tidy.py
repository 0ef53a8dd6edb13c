"""Run clang-tidy on every source of a build folder, but for those that passed as they are: tidy.py BUILD"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def with_headers(source: Path, found: set[Path]) -> set[Path]:
    if source not in found:
        found.add(source)
        for name in re.findall(r'^#include "(fewsight/.+|bindings.h)"', source.read_text(), re.MULTILINE):
            with_headers((ROOT / "src" if "/" in name else source.parent) / name, found)
    return found


def passes(build: Path, entry: dict[str, str]) -> bool:
    inputs = [ROOT / ".clang-tidy", *sorted(with_headers(Path(entry["file"]), set()))]
    digest = hashlib.sha256(entry["command"].encode() + b"".join(path.read_bytes() for path in inputs))
    stamp = build / "tidy-passed" / digest.hexdigest()
    if stamp.exists():
        return True
    done = subprocess.run(["clang-tidy-19", "--quiet", "-p", build, entry["file"]], capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, flush=True)
        return False
    stamp.parent.mkdir(exist_ok=True)
    stamp.touch()
    return True


def main(build: Path) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [
        entry
        for entry in entries
        if not any(Path(entry["file"]).is_relative_to(f) for f in (ROOT / ".venv", build.resolve()))
    ]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        results = list(threads.map(lambda entry: passes(build, entry), entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
