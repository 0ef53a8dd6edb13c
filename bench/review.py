"""How long the review page takes over an answer, and over scrolling."""

import shutil
import subprocess
from argparse import Namespace
from pathlib import Path

import numpy as np
from measure import FEWSIGHT, measure, print_heading, print_row, write_labels
from peers import read_idx
from playwright.sync_api import sync_playwright
from sparse_pca import FASHION

# From the key until the grid has the new guesses.
ANSWER = """async () => {
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  await store.queue;
  return performance.now() - start;
}"""

SCROLL = """async () => {
  const times = [];
  for (let frame = 0; frame < 200; frame++) {
    document.getElementById("grid").scrollBy(0, 40);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


def answers(_: Namespace, scratch: Path) -> None:
    images = FASHION.with_name("train-images-idx3-ubyte.gz")
    labels = write_labels(
        scratch / "labels.csv", enumerate(read_idx(FASHION.with_name("train-labels-idx1-ubyte.gz"))[:40])
    )
    whole = min(
        measure(FEWSIGHT, "classify", images, "--labels", labels, "-o", scratch / "out").seconds for _ in range(3)
    )
    server = subprocess.Popen(
        [FEWSIGHT, "review", scratch / "out", "--no-browser", "-q"], stdout=subprocess.PIPE, text=True
    )
    try:
        with sync_playwright() as playwright:
            assert server.stdout
            page = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--no-sandbox"]
            ).new_page()
            page.goto(server.stdout.readline())
            page.wait_for_selector(".card.cursor")
            times = []
            for _answer in range(30):
                page.wait_for_timeout(300)
                times.append(page.evaluate(ANSWER))
            page.get_by_role("button", name="All").click()
            page.wait_for_timeout(4000)
            frames, cards = np.diff(page.evaluate(SCROLL)), page.locator(".card").count()
    finally:
        server.kill()
    print_heading("review, 60,000 images", ["", "median, ms", "90th percentile"])
    print_row("A whole classify", f"{1000 * whole:.0f}", "")
    for name, values in (
        ("From a key to the updated grid", times),
        (f"A frame of scrolling, with {cards} cards", frames),
    ):
        print_row(name, *(f"{value:.0f}" for value in np.percentile(values, [50, 90])))
