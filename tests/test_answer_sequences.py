"""Random sequences of a person's work in one output folder, against a plain model of what they said."""

import json
import os
import random
import shutil
import time

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from support import Server, read, write_scenes, write_table

CLASSES = ["fox", "deer", "Käfer"]
NAMES = [f"{folder}IMG_{number}.png" for folder in ("", "a/", "b/") for number in range(8)]  # Many are namesakes.
REJECTED = ""


def draw(path, picture, comment=""):
    rng, (y, x) = np.random.default_rng(picture), np.mgrid[:16, :16]
    pattern = [y // 2, x // 2, x // 4 + y // 4][picture % 3] % 2
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Comment", comment)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((40 + 150 * pattern + rng.integers(0, 50, (16, 16))).astype(np.uint8)).save(path, pnginfo=metadata)


def save_results(out, rows):
    write_table(out / "results.csv", ",".join(rows[0]), [row.values() for row in rows])


class Work:
    """Pictures are numbers. `photos` has the picture under each name, and `said` the last word on each picture."""

    def __init__(self, cli, seed):
        self.cli, self.rng, self.out, self.root = cli, random.Random(seed), cli.folder / "out", cli.folder / "photos"
        self.photos, self.deleted, self.count, self.own = {}, [], 0, {}
        for _ in range(12):
            self.add()
        # Two labels that nothing touches, so that there is always something to learn.
        draw(self.root / "first.png", 3000), draw(self.root / "second.png", 3001)
        self.said = {}
        self.save_own_file()

    def some_photo(self):
        return self.rng.choice(sorted(self.photos))

    def free_name(self):
        return self.rng.choice([name for name in NAMES if name not in self.photos])

    def put(self, name, picture):
        self.photos[name] = picture
        draw(self.root / name, picture)

    def expected(self):
        given = {name: self.said[picture] for name, picture in self.photos.items() if picture in self.said}
        return given | {"first.png": "fox", "second.png": "deer"}

    def save_own_file(self):
        rows = [("first.png", "fox"), ("second.png", "deer"), *self.own.values()]
        self.classify(write_table(self.cli.folder / "mine.csv", "id,label", rows))

    def add(self):
        self.count += 1
        self.put(self.free_name(), self.count)

    def delete(self):
        self.deleted.append(self.photos.pop(name := self.some_photo()))
        (self.root / name).unlink()

    def restore(self):
        if self.deleted:
            self.put(self.free_name(), self.deleted.pop(0))

    def replace(self):
        self.count += 1
        self.deleted.append(self.photos[name := self.some_photo()])
        self.put(name, self.count)

    def move(self):
        name, other = self.some_photo(), self.free_name()
        self.put(other, self.photos.pop(name))
        (self.root / name).unlink()

    def swap(self):
        name, other = self.some_photo(), self.some_photo()
        first, second = self.photos[name], self.photos[other]
        self.put(name, second), self.put(other, first)

    def edit_metadata(self):
        draw(self.root / (name := self.some_photo()), self.photos[name], "five stars")

    def write_in_own_file(self):
        name, label = self.some_photo(), self.rng.choice(CLASSES)
        others = [row[0] for picture, row in self.own.items() if picture != self.photos[name]]
        if name not in others and self.own.get(self.photos[name], ("", ""))[1] != label:
            self.own[self.photos[name]], self.said[self.photos[name]] = (name, label), label
            self.save_own_file()

    def edit_results(self):
        rows = read(self.out / "results.csv")
        open_rows = [row for row in rows if row["id"] in self.written and row["id"] not in self.edited]
        if not open_rows:
            return
        row, label = self.rng.choice(open_rows), self.rng.choice([*CLASSES, ""])
        picture, was_given = self.written[row["id"]], row["label"] and not row["guess"]
        if label == row["label"] and (was_given or not label):
            return
        if label == row["label"]:
            row["guess"] = ""  # That confirms it.
        row["label"], self.said[picture] = label, label
        if was_given and not label:
            del self.said[picture]
        self.edited.add(row["id"])
        self.rng.shuffle(rows)
        save_results(self.out, rows)
        if self.rng.random() < 0.5:
            self.export()
        else:
            self.rng.choice([self.classify, self.review, self.suggest])()

    def job(self, command, *more):
        self.cli.run(command, self.root, "--labels", self.out, *more, "--features=pixels", "-o", self.out)
        self.written, self.edited = dict(self.photos), set()

    def classify(self, *more):
        if self.out.exists():
            self.job("classify", *(["--labels", *more] if more else []))
        else:
            self.cli.run("classify", self.root, "--labels", *more, "--features=pixels", "-o", self.out)
            self.written, self.edited = dict(self.photos), set()
        rows = read(self.out / "results.csv")
        assert {row["id"]: row["label"] for row in rows if row["label"] != row["guess"]} == self.expected()

    def suggest(self):
        self.job("suggest", "-n", 4)
        assert not {row["id"] for row in read(self.out / "results.csv")} & set(self.expected())

    def review(self):
        with Server(self.cli, self.out) as server:
            head, cards = server.state()
            names = [card["name"] for card in server.ask("details", list(range(len(cards))))]
            classes = [*head["classes"], REJECTED]
            shown = {name: classes[int(card[1])] for name, card in zip(names, cards, strict=True) if card[3] == 1}
            assert shown == self.expected()
            for _ in range(3):
                name, label = self.some_photo(), self.rng.choice([*CLASSES, REJECTED, None])
                rows = None if label is None else [{"label": label}]
                assert server.request("answers", {"changes": [{"cards": [names.index(name)], "rows": rows}]}) == 200
                self.said[self.photos[name]] = label
                if label is None:
                    del self.said[self.photos[name]]
        self.classify()  # It was killed, perhaps while it wrote.

    def export(self):
        self.cli.run("export", self.out, "--to", "folders", "-o", tree := self.cli.fresh())
        found = {
            "/".join(path.relative_to(tree).parts[1:]): path.relative_to(tree).parts[0] for path in tree.rglob("*.png")
        }
        assert {name: found.get(name, REJECTED) for name in self.expected()} == self.expected()
        again = read(self.cli.job("classify", self.root, "--labels", tree, "--features=pixels") / "results.csv")
        labels = {name: label for name, label in self.expected().items() if label}
        assert {row["id"]: row["label"] for row in again if not row["guess"]} == labels
        shutil.rmtree(tree)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FEWSIGHT_SEQUENCES", 4))))
def test_labels_follow_what_was_said(cli, seed):
    work = Work(cli, seed)
    steps = [work.add, work.delete, work.restore, work.replace, work.move, work.swap, work.edit_metadata]
    steps += [work.write_in_own_file, work.review, work.classify, work.suggest, work.export, *3 * [work.edit_results]]
    for _ in range(30):
        step = work.rng.choice(steps if 6 < len(work.photos) < len(NAMES) - 1 else [work.classify])
        print(step.__name__, work.photos, work.said)
        step()
        time.sleep(0.01)  # Files tell their times only to a few milliseconds.
    work.classify()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_boxes_follow_what_was_said(cli, seed):
    rng, out, root = random.Random(seed), cli.folder / "out", cli.folder / "scenes"
    boxes = write_scenes(root, range(6))
    names = {f"{number}.jpg": f"{number}.jpg" for number in range(6)}  # Each first name with the present one.
    said = {name: {box[1:] for box in boxes if box[0] == name} for name in list(names)[:4]}
    own = cli.table("id,label,x,y,width,height", [box for box in boxes if box[0] in said])
    cli.run("detect", root, "--boxes", own, "--features=hog", "-o", out)

    def move(photo):
        (root / names[photo]).rename(root / (name := f"{rng.random()}.jpg"))
        names[photo] = name

    def add_to_results(photo):
        cli.run("detect", root, "--boxes", out, "-o", out)
        said[photo].add(box := ("bar", rng.randrange(200), 128, 30, 30))
        with open(out / "results.csv", "a", encoding="utf-8") as file:
            print(names[photo], box[0], "", "", *box[1:], sep=",", file=file)

    def remove_on_the_page(photo):
        with Server(cli, out) as server:
            cards = server.ask("details", list(range(6)))
            [card] = [number for number, one in enumerate(cards) if one["name"] == names[photo]]
            assert {(box["label"], *map(round, box["box"])) for box in cards[card]["boxes"]} == said[photo]
            rows = cards[card]["boxes"][1:] or cards[card]["boxes"]
            assert server.request("answers", {"changes": [{"cards": [card], "rows": rows}]}) == 200
            said[photo] = {(box["label"], *map(round, box["box"])) for box in rows}

    for step in rng.sample(2 * [move, add_to_results, remove_on_the_page], 6):
        step(rng.choice(list(said)))
        cli.run("export", out, "--to", "coco", "-o", path := cli.fresh(".json"))
        coco = json.loads(path.read_text())
        labels = {category["id"]: category["name"] for category in coco["categories"]}
        found = {image["file_name"]: set() for image in coco["images"]}
        for box in coco["annotations"]:
            [name] = [image["file_name"] for image in coco["images"] if image["id"] == box["image_id"]]
            found[name].add((labels[box["category_id"]], *map(round, box["bbox"])))
        assert {photo: found[names[photo]] for photo in said} == said
    learnt = cli.run("detect", root, "--boxes", out, "-o", out).stderr
    assert f"Learnt from {sum(map(len, said.values()))} boxes on 4 photos" in learnt
