#!/usr/bin/env python3
"""Times buildwhy beside its peers, and checks each answer. An argument picks the benchmarks by name.

Needs ripgrep, pax-utils, clang-14, gcc, make and time, and 1 GB in TMPDIR.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(Path(os.environ.get("BUILDWHY", ROOT / "target/release/buildwhy")).resolve())
GREP = ["rg", "--count", "error|undefined"]
EXAMPLE = ROOT / "examples/blur.log"
MEGABYTE = 10**6

Command = list[str]
# A benchmark yields a name, a figure with its unit, and the bar that the figure must not pass.
Result = tuple[str, float, str, float]


def command_line(n: int) -> str:
    return (f"cd /home/me/solver/build/lib && /usr/bin/hipcc -DSOLVER_EXPORTS -I/home/me/solver/include -O2 -std=c++20 "
            f"-Wextra -Werror=format --offload-arch=gfx1100 -MD -MT part{n}.o -o part{n}.o -c ../../lib/part{n}.cpp\n")


def ninja_line(n: int) -> str:
    return f"[{n}/{2 * 10**7}] {command_line(n).partition(' && ')[2]}"


def warning(n: int) -> str:
    return (f"../../lib/part{n}.cpp:{n % 900}:18: warning: comparison of integer expressions of different signedness [-Wsign-compare]\n"
            f"  {n % 900} |   for (int i = 0; i < error_count; i++)\n      |                   ~~^~~~~~~~~~~~~\n")


def link_error(n: int) -> str:
    return f"/usr/bin/ld: part{n}.cpp:(.text+0x{n:x}): undefined reference to `clang::Sema::check{n}(int)'\n"


def write_log(path: Path, line: Callable[[int], str], size: int) -> str:
    with path.open("w") as file:
        file.writelines(line(n) for n in range(10**7, 10**7 + size // len(line(10**7))))
        file.write(EXAMPLE.read_text())
    return str(path)


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return time.perf_counter() - start


def ratio(ours: Command, peer: Command, pairs: int = 9) -> float:
    return statistics.median(seconds(ours) / seconds(peer) for _ in range(pairs))


def checked(wanted: str, *arguments: str) -> Command:
    """The command, once its JSON report is known to hold `wanted`."""
    output = subprocess.run([PROGRAM, *arguments, "--format", "json"], capture_output=True, text=True).stdout
    assert wanted in json.dumps(json.loads(output)), f"{arguments} does not give {wanted}"
    return [PROGRAM, *arguments]


def explain(log: str) -> Command:
    return checked('"library-not-linked"', "explain", "--log-only", log)


def logs(folder: Path) -> Iterator[Result]:
    kinds = (("Ninja's commands", ninja_line, 1.5), ("Make's commands", command_line, 1.5), ("warnings", warning, 2),
             ("distinct link errors", link_error, 2.5))
    for name, line, bar in kinds:
        log = write_log(folder / "big.log", line, 100 * MEGABYTE)
        yield f"100 MB of {name}", ratio(explain(log), [*GREP, log]), "times ripgrep", bar
    yield "a short log", ratio(explain(str(EXAMPLE)), [*GREP, str(EXAMPLE)], 99), "times ripgrep", 1.5


def growth(folder: Path) -> Iterator[Result]:
    rates = []
    for megabytes in (10, 100, 1000):
        log = write_log(folder / "big.log", lambda n: command_line(n) + warning(n), megabytes * MEGABYTE)
        command = explain(log)
        rates.append(1000 * statistics.median(seconds(command) for _ in range(5)) / megabytes)
        yield f"{megabytes} MB", rates[-1], "ms for each MB", 1.5 * rates[0]
    piped = subprocess.run(["sh", "-c", 'cat "$1" | /usr/bin/time -q -f %M "$0" --log-only -', PROGRAM, log], capture_output=True, text=True)
    assert "library-not-linked" in piped.stdout
    yield "1 GB from a pipe", int(piped.stderr) / 1024, "MB of memory", 32


def triage(folder: Path) -> Iterator[Result]:
    cases = "".join(file.read_text() for file in sorted((ROOT / "crates/diagnose/tests/wordings").glob("*.txt")))
    failures = [case.partition("\n")[2] for case in cases.split("=== ")[1:]]
    start = "".join(map(command_line, range(200)))
    for n in range(10_000):
        (folder / f"{n}.log").write_text(start + failures[n % len(failures)])
    yield "10,000 logs", ratio(checked('"logs": 10000', "triage", str(folder)), [*GREP, str(folder)]), "times ripgrep", 4


def binaries(_: Path) -> Iterator[Result]:
    clang, symbol = "/usr/lib/llvm-14/bin/clang", "deflateInit2_"
    yield "inspect on clang", ratio(checked("libLLVM", "inspect", clang), ["ldd", "-r", clang]), "times ldd -r", 1
    scanelf = ["scanelf", "--quiet", "--symbol", f"+{symbol}", "/usr/lib/x86_64-linux-gnu"]
    yield "provides", ratio(checked("libz.", "provides", symbol), scanelf), "times scanelf", 2


def run(folder: Path) -> Iterator[Result]:
    (folder / "chatty.c").write_text("".join(f"int f{n}(void) {{ int unused; return {n}; }}\n" for n in range(40)))
    (folder / "Makefile").write_text("all: $(shell seq 100)\n$(shell seq 100):\n\tgcc -Wall -O1 -c chatty.c -o /dev/null\n")
    make = ["make", "-C", str(folder)]
    yield "run around 4,000 warnings", 100 * (ratio([PROGRAM, "run", "--", *make], make, 15) - 1), "% added", 2


def main() -> None:
    all_met = True
    for benchmark in (logs, growth, triage, binaries, run):
        if sys.argv[1:] in ([], [benchmark.__name__]):
            with tempfile.TemporaryDirectory() as folder:
                for name, figure, unit, bar in benchmark(Path(folder)):
                    print(f"{'ok  ' if figure <= bar else 'MISS'} {name}: {figure:.2f} {unit} (bar {bar:.3g})", flush=True)
                    all_met &= figure <= bar
    sys.exit(not all_met)


if __name__ == "__main__":
    main()
