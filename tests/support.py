"""Running the command line, and making data for it."""

import csv
import gzip
import http.client
import json
import os
import re
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image, ImageDraw

PROGRAM = Path(os.environ.get("FEWSIGHT", Path(__file__).parent.parent / "build/fewsight")).resolve()
FASHION = Path("/usr/share/datasets/fashion-mnist")
SAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")
CACHES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HF_HOME = Path(os.environ.get("HF_HOME") or CACHES / "huggingface")  # Shared, so that networks are fetched once.


class Cli:
    def __init__(self, folder):
        self.folder, self.count = folder, 0
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "HF_HOME": str(HF_HOME)}

    def fresh(self, suffix=""):
        self.count += 1
        return self.folder / f"out{self.count}{suffix}"

    def attempt(self, *arguments, **options):
        command = [PROGRAM, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=self.environment, **options)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return done

    def job(self, *arguments):
        """Returns the output folder."""
        out = self.fresh()
        self.run(*arguments, "-o", out)
        return out

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def matrix(self, *arguments):
        path = self.fresh(".npy")
        self.run("features", *arguments, "-o", path)
        return np.load(path)

    def features(self, *arguments):
        """Each id's row."""
        path = self.fresh(".npy")
        self.run("features", *arguments, "-o", path)
        return dict(zip((row["id"] for row in read(path.with_suffix(".ids.csv"))), np.load(path), strict=True))

    def refuses(self, *arguments, naming, status=2):
        out = self.fresh(".npy" if arguments[0] == "features" else "")
        done = self.attempt(*arguments, "-o", out)
        assert done.returncode == status, done.stderr
        assert naming in done.stderr
        assert not out.exists()

    def array(self, values):
        path = self.fresh(".npy")
        np.save(path, values)
        return path

    def table(self, header, rows):
        return write_table(self.fresh(".csv"), header, rows)


class Server:
    """fewsight review, running."""

    def __init__(self, cli, *arguments):
        command = [PROGRAM, "review", "--no-browser", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=cli.environment)
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)

    def response(self, path, body=None, **headers):
        url = urlsplit(self.address)
        connection = http.client.HTTPConnection(url.netloc)
        connection.request(
            "POST" if body else "GET", path if path[:1] == "/" else url.path + path, body and json.dumps(body), headers
        )
        return connection.getresponse()

    def request(self, path, body=None, **headers):
        return self.response(path, body, **headers).status

    def ask(self, path, body):
        return json.load(self.response(path, body))

    def state(self):
        """Its head, and six numbers for each card. The second is its class, and the fourth 1 if a person answered."""
        content = self.response("state").read()
        end = 4 + int.from_bytes(content[:4], "little")
        return json.loads(content[4:end]), np.frombuffer(content[end:], np.float32).reshape(-1, 6)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(60)


def write_table(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def read(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def answers(out):
    return {row["id"]: row["label"] for row in read(out / "results.csv")}


def column(out, name="label"):
    return np.array([row[name] for row in read(out / "results.csv")])


def rendered(out):
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={out}/browser", "--dump-dom"]
    page = subprocess.run([*command, out / "report.html"], capture_output=True, text=True, check=True, timeout=120)
    return re.search("<main>.*?</main>", page.stdout, re.DOTALL)[0]


def stripes(kind, seed):
    y, x = np.mgrid[:64, :96]
    rng = np.random.default_rng(seed)
    wave = np.sin((y if kind == "across" else x) / rng.uniform(2, 3) + rng.uniform(0, 6))
    return Image.fromarray((128 + 90 * wave[..., None] + rng.normal(0, 8, (64, 96, 3))).clip(0, 255).astype(np.uint8))


def pattern(side):
    """Coloured waves, the same on any machine."""
    y, x = np.mgrid[:side, :side] / side
    waves = [np.sin(9 * x + 20 * y * y), np.cos(31 * x * y), np.sign(np.sin(14 * np.hypot(x - 0.3, y - 0.6)))]
    return np.round(127.5 + 120 * np.stack(waves, axis=2)).astype(np.uint8)


def write_album(folder, seeds=range(10)):
    folder.mkdir(parents=True)
    for seed in seeds:
        for kind in ("across", "down"):
            stripes(kind, seed).save(folder / f"{kind}{seed}.jpg")
    return folder


def is_right(found):
    return all(label and Path(name).name.startswith(label) for name, label in found.items())


def blobs(count=300, columns=20, classes=3, spread=2.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(count) % classes
    return (spread * rng.normal(size=(classes, columns))[y] + rng.normal(size=(count, columns))).astype(np.float32), y


def fashion(count):
    images = np.frombuffer(gzip.decompress((FASHION / "t10k-images-idx3-ubyte.gz").read_bytes())[16:], np.uint8)
    truth = np.frombuffer(gzip.decompress((FASHION / "t10k-labels-idx1-ubyte.gz").read_bytes())[8:], np.uint8)
    return images.reshape(-1, 28, 28)[:count], truth[:count]


def first_of_each(y, count):
    """Rows of a table of labels."""
    return [(row, y[row]) for c in np.unique(y) for row in np.flatnonzero(y == c)[:count]]


def write_scenes(folder, seeds):
    """Discs and upright bars among clutter. Returns their rows id,label,x,y,width,height."""
    folder.mkdir(parents=True)
    boxes = []
    for seed in seeds:
        rng, photo = np.random.default_rng(seed), stripes("across", seed).resize((240, 160))
        draw = ImageDraw.Draw(photo)
        for _ in range(6):
            draw.line(rng.integers(0, 240, 4).tolist(), fill=tuple(rng.integers(0, 255, 3)), width=3)
        for place, label in enumerate(rng.permutation(["disc", "bar", ""])):
            side, x, y = (int(rng.integers(*span)) for span in ((36, 56), (4, 20), (4, 70)))
            box = (80 * place + x, y, *((side, side) if label == "disc" else (side // 2, 3 * side // 2)))
            corners = (box[0], y, box[0] + box[2] - 1, y + box[3] - 1)
            if label:
                (draw.ellipse if label == "disc" else draw.rectangle)(
                    corners, tuple(rng.integers(150, 255, 3)), "black", 3
                )
                boxes.append((f"{seed}.jpg", str(label), *box))
        photo.save(folder / f"{seed}.jpg")
    return boxes


def write_stored_photos(root):
    """The photos that the output folders in data/runs are about. Returns the boxes of the scenes."""
    write_album(root / "album", range(4))
    return write_scenes(root / "scenes", range(4))
