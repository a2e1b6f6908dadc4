"""Accuracy of the command line beside FastICA, JADE and Picard, on mixtures with a known answer."""

import argparse
import json
import subprocess
import tempfile
import warnings
from collections import defaultdict
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import peers
from cases import FAMILIES, Array, Case, sir

ROOT = Path(__file__).parents[2]
METHODS = ["range", "auto"]


def minrange(case: Case, method: str, out: Path) -> Array:
    entry = ROOT / json.loads((ROOT / "package.json").read_text())["bin"]["minrange"]
    options = ["--sources", str(case.wanted)] if case.wanted < len(case.mixtures) else []
    command = ["node", entry, "separate", *case.files, "--out", out, "--method", method, *options]
    subprocess.run(command, check=True, capture_output=True)
    return np.array(json.loads((out / "model.json").read_text())["unmixing"])


def scores(family: str, trials: int, seed: int) -> dict[str, list[float]]:
    ratios = defaultdict(list)
    for trial in range(trials):
        with tempfile.TemporaryDirectory() as folder:
            case = FAMILIES[family](np.random.default_rng([seed, trial]), Path(folder))
            for name, fit in peers.DEFAULTS.items():
                ratios[name].append(sir(fit(peers.subsample(case.mixtures, 50_000)), case))
            for method in METHODS:
                ratios[method].append(sir(minrange(case, method, Path(folder) / method), case))
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="families, such as 'photos-*'")
    parser.add_argument("--trials", type=int, default=9)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    columns = [*peers.DEFAULTS, *METHODS]
    print(f"Median SIR in dB over {arguments.trials} trials\n")
    print("| Family |", " | ".join(columns), "| auto, worst |\n" + "|---" * (len(columns) + 2) + "|")
    for family in FAMILIES:
        if any(fnmatch(family, pattern) for pattern in arguments.patterns):
            ratios = scores(family, arguments.trials, arguments.seed)
            cells = [*(np.median(ratios[name]) for name in columns), min(ratios["auto"])]
            print(f"| {family} |", " | ".join(f"{cell:.1f}" for cell in cells), "|", flush=True)


if __name__ == "__main__":
    main()
