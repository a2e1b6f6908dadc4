"""Writes the benchmark's inputs to a folder, with `inputs.json`: what each is, and how long the peers take on it."""

import json
import sys
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import peers
import polars
from cases import Array, five_densities, landscape, random_mixing, standardised
from numpy.random import Generator
from PIL import Image
from sklearn.decomposition import FastICA

ARRAYS = [
    ("paper", 5, 2000),
    ("paper", 5, 500_000),
    ("uniform", 2, 1_000_000),
    ("uniform", 8, 50_000),
    ("uniform", 8, 100_000),
    ("uniform", 8, 1_000_000),
    ("uniform", 32, 50_000),
    ("uniform", 32, 100_000),
    ("uniform", 64, 100_000),
    ("laplace", 8, 500_000),
    ("laplace", 32, 100_000),
]


def milliseconds(job: Callable[[], object]) -> float:
    return 1e3 * float(np.median(timeit.repeat(job, number=1, repeat=4)[1:]))


def mixtures(rng: Generator, kind: str, k: int, n: int) -> Array:
    sources = five_densities(rng, n) if kind == "paper" else getattr(rng, kind)(size=(k, n))
    return random_mixing(rng, k) @ standardised(sources) + rng.normal(size=(k, 1))


def array(folder: Path, rng: Generator, kind: str, k: int, n: int) -> dict:
    path, x = folder / f"{kind}-{k}-{n}", mixtures(rng, kind, k, n)
    x.tofile(path)
    x = np.ascontiguousarray(x.T)
    default, tuned = FastICA(random_state=0), FastICA(random_state=0, whiten_solver="eigh")
    times = {
        "auto": milliseconds(lambda: default.fit_transform(x)),
        "range": milliseconds(lambda: tuned.fit_transform(x.astype("f4"))),
        "apply": milliseconds(lambda: default.transform(x)),
    }
    return {"name": f"{kind} {k} x {n:,}", "files": [str(path)], "channels": k, "peer": times}


def photo_script(files: list[Path]) -> None:
    """A careful script: fit on a subsample, apply in float32, write quickly compressed PNG."""
    x = np.array([np.asarray(Image.open(path)) for path in files])
    unmixing = peers.fastica(x.reshape(2, -1)[:, ::701].astype("f8")).astype("f4")
    for path, y in zip(files, np.tensordot(unmixing, x.astype("f4"), 1)):
        shown = (y - y.min()) * (255 / np.ptp(y))
        Image.fromarray(shown.astype("u1")).save(path.with_suffix(".png"), compress_level=1)


def photos(folder: Path, rng: Generator, size: tuple[int, int], shift: int) -> dict:
    layers = [Image.fromarray((255 * landscape(name)).astype("u1")).resize(size) for name in ("coffee", "chelsea")]
    x = np.tensordot(np.array([[0.7, 0.3], [0.35, 0.65]], "f4"), np.array(layers), 1)
    files = [folder / f"{size[0]}-{shift}-{i}.jpg" for i in range(2)]
    for i, path in enumerate(files):
        shot = Image.fromarray((x[i] + 2 * rng.standard_normal(x[i].shape, "f4")).clip(0, 255).astype("u1"))
        shot.rotate(i * shift / 50, Image.Resampling.BICUBIC, translate=(i * shift, 0)).save(path, quality=92)
    name = f"2 JPEG files of {size[0] * size[1] / 1e6:.1f} MP" + (", hand-held" if shift else "")
    times = {} if shift else {"separate": milliseconds(partial(photo_script, files))}
    return {"name": name, "files": list(map(str, files)), "peer": times}


def table_script(path: Path) -> None:
    sources = FastICA(random_state=0).fit_transform(polars.read_csv(path).to_numpy())
    polars.DataFrame(sources.astype("f4")).write_csv(path.with_suffix(".out"))


def table(folder: Path, rng: Generator, n: int) -> dict:
    path = folder / f"{n}.csv"
    polars.DataFrame(mixtures(rng, "uniform", 8, n).T).write_csv(path, float_precision=6)
    times = {"separate": milliseconds(partial(table_script, path))}
    return {"name": f"CSV of 8 x {n:,}", "files": [str(path)], "peer": times}


def main() -> None:
    warnings.simplefilter("ignore")
    folder, rng = Path(sys.argv[1]), np.random.default_rng(7)
    inputs = [array(folder, rng, *shape) for shape in ARRAYS]
    inputs += [photos(folder, rng, *shot) for shot in [((1280, 960), 0), ((4000, 3000), 0), ((4000, 3000), 25)]]
    inputs += [table(folder, rng, n) for n in (100_000, 1_000_000)]
    (folder / "inputs.json").write_text(json.dumps(inputs))


if __name__ == "__main__":
    main()
