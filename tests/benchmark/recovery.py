"""Prints the table "Recovering and checking art" in docs/performance.md. `scripts/bench recovery` runs it."""

import io
import logging
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy
from PIL import Image

ART = Path(__file__).parents[3] / "shared/data/art"
WAYS = ["fraction", "smoothed", "JPEG", "drift"]
LARGEST_SIDE = 85
TOLERANCE, SHARE = 24, 0.95


def original(path, dice):
    """The middle of a sprite, on a flat background."""
    art = Image.open(path).convert("RGBA")
    left, top = (max(0, side - LARGEST_SIDE) // 2 for side in art.size)
    art = art.crop((left, top, min(art.width, left + LARGEST_SIDE), min(art.height, top + LARGEST_SIDE)))
    background = dice.choice(["white", "#808080", "#ff00ff", "#203040"])
    return Image.alpha_composite(Image.new("RGBA", art.size, background), art).convert("RGB")


def drifting(count, factor, dice):
    """For each pixel of an enlarged axis, the pixel that it shows. Cells are up to 15 % off, and the errors add up."""
    ends = numpy.cumsum([factor * dice.uniform(0.85, 1.15) for _ in range(count)])
    return numpy.minimum(numpy.searchsorted(ends, numpy.arange(round(ends[-1])) + 0.5), count - 1)


def degraded(art, way, dice):
    factor = dice.uniform(4, 12)
    size = [round(side * factor) for side in art.size]
    if way == "smoothed":
        return art.resize(size, dice.choice([Image.BILINEAR, Image.BICUBIC, Image.LANCZOS]))
    if way == "drift":
        columns, rows = (drifting(side, factor, dice) for side in art.size)
        return Image.fromarray(numpy.asarray(art)[rows][:, columns])
    enlarged = art.resize(size, Image.NEAREST)
    if way == "JPEG":
        file = io.BytesIO()
        enlarged.save(file, "JPEG", quality=dice.randint(70, 92))
        return Image.open(file).convert("RGB")
    return enlarged


def cases(seed):
    dice = random.Random(seed)
    for path in sorted(ART.glob("*.png")):
        for way in WAYS:
            art = original(path, dice)
            yield path.stem, way, art, degraded(art, way, dice)


def counts(result, art):
    if result.size != art.size:
        return False
    errors = numpy.abs(numpy.asarray(result.convert("RGB"), int) - numpy.asarray(art, int)).max(axis=2)
    return (errors <= TOLERANCE).mean() >= SHARE


def pixel_duet(path, _art):
    output = path.with_name("recovered.png")
    subprocess.run([os.environ["PROGRAM"], "recover", path, "-o", output], check=True, capture_output=True)
    return Image.open(output).copy()


def perfect_pixel(path, _art):
    from perfect_pixel import get_perfect_pixel

    return Image.fromarray(get_perfect_pixel(numpy.array(Image.open(path)))[2].astype("uint8"))


def proper_pixel_art(path, _art):
    from proper_pixel_art import pixelate

    return pixelate(Image.open(path)).image


def unfake(path, _art):
    from unfake import process_image_sync

    return process_image_sync(str(path))["image"]


def size_known(path, art):
    return Image.open(path).resize(art.size, Image.NEAREST)


def main():
    logging.disable(logging.CRITICAL)
    methods = {
        "Pixel Duet": pixel_duet,
        "`perfect-pixel`": perfect_pixel,
        "`proper-pixel-art`": proper_pixel_art,
        "`unfake`": unfake,
        "sampling, with the size known": size_known,
    }
    table, sys.stdout = sys.stdout, sys.stderr
    print(f"| method | {' | '.join(WAYS)} | all | slowest, s |\n|{' --- |' * (len(WAYS) + 3)}", file=table)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "degraded.png"
        for name, method in methods.items():
            hits, slowest = {way: [] for way in WAYS}, 0
            for sprite, way, art, picture in cases(int(os.environ.get("SEED", "2027"))):
                picture.save(path, compress_level=1)
                start = time.perf_counter()
                try:
                    result = method(path, art)
                except Exception as error:  # A method that gives up has missed.
                    print(f"{name}, {sprite}, {way}: {error!r}")
                    result = None
                slowest = max(slowest, time.perf_counter() - start)
                hits[way].append(result is not None and counts(result, art))
            shares = [*hits.values(), sum(hits.values(), [])]
            cells = " | ".join(f"{numpy.mean(share):.0%}" for share in shares)
            print(f"| {name} | {cells} | {slowest:.2f} |", file=table, flush=True)


if __name__ == "__main__":
    main()
