"""Seeds each parser's fuzzer and runs it: campaign.py BUILD [SECONDS [PARSER...]]. Findings go to BUILD/findings."""

import io
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

MODELS = Path(__file__).parent.parent / "data/models"


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def manifest(path):
    return json.dumps(json.loads(zipfile.ZipFile(path).read("manifest.json")) | {"fixture": path.name})


SEEDS = {
    "a.npy": [
        npy(np.eye(3)),
        npy(np.ones((2, 3, 4, 4), ">u2", "F")),
        npy(["a", "b", "\u00e9"]),
        npy(np.int8([1, -1, 0])),
    ],
    "a.idx": [b"\0\0\x08\x03\0\0\0\2\0\0\0\2\0\0\0\2abcdefgh", b"\0\0\x0d\x01\0\0\0\3" + bytes(12)],
    "a.mtx": [
        "%%MatrixMarket matrix coordinate real general\n% a\n3 4 2\n1 1 0.5\n3 4 -2e1\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n",
        "%%MatrixMarket matrix array integer skew-symmetric\n2 2\n1\n",
    ],
    "a.libsvm": ["1 qid:3 1:0.5 7:2 # a\n-1 0:1\n1,2 3:4\n"],
    "a.csv": [
        'title\nid;a;b;label\nx;1,5;2;"q"""\ny;3;4;\'=r\nTotal;4;6\n',
        "id,label,confidence,guess,x,y,width,height,seconds\r\nA.JPG,fox,0.5,topic-1,1,2,3,4,5\r\nphotos\\day\\b,,,,,,,,\r\n",
        "id\ttags\na\tAnn; Smith, J\u00f6\n",
        "id,caption\n2,Ann Lee's dog and Lee\n",
        "class,feature,sign\na,0,+\nb,2,-1\n",
    ],
    "annotations": [
        '{"images":[{"id":1,"file_name":"a","width":48,"height":64}],"categories":[{"id":1,"name":"b"}],'
        '"annotations":[{"image_id":1,"category_id":1,"bbox":[1,2,30,40],"iscrowd":0,"ignore":1}]}',
        '{"detection_categories":{"1":"a"},"images":[{"file":"a","detections":[{"category":"1","conf":1,"bbox":[0,0,1,1]}]}]}',
        "<annotation><size><width>9</width><height>9</height></size><object><name>a</name><difficult>1</difficult>"
        "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5.5</xmax><ymax>5</ymax></bndbox></object></annotation>",
        "<dataset><images><image file='a'><box left='1' top='1' width='9' height='9'>"
        "<label>b</label></box></image></images></dataset>",
        "filename,class,xmin,ymin,xmax,ymax,difficult\na,b,1,2,30,40,yes\n",
        "0 0.5 0.5 0.2 0.2\n1 0.1 0.1 0.9 0.1 0.5 0.9\n",
        "names:\n  0: a\n  1: &b 'c'\n",
    ],
    "model": [*map(manifest, sorted(MODELS.glob("*.fewsight"))), (MODELS / "selected.fewsight").read_bytes()],
}


def fuzz(name):
    corpus, findings = build / "corpus" / name, build / "findings"
    corpus.mkdir(parents=True, exist_ok=True), findings.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    options = [
        f"-max_total_time={seconds}",
        "-timeout=20",
        "-max_len=4096",
        "-print_final_stats=1",
        f"-artifact_prefix={findings}/{name}-",
    ]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        variables = {
            "FEWSIGHT_FUZZ_FILE": f"{scratch}/{name}",
            "HF_HUB_OFFLINE": "1",
            "UBSAN_OPTIONS": "print_stacktrace=1",
        }
        done = subprocess.run(
            [build / "tests/fuzz/fuzzer", *options, corpus],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            errors="replace",
        )
    (findings / f"{name}.log").write_text(done.stderr)
    runs = re.findall(r"executed_units: (\d+)", done.stderr)
    print(name, *runs, "runs:", f"see {findings}/{name}.log" if done.returncode else "nothing found", flush=True)
    return done.returncode


build, seconds = Path(sys.argv[1]), (sys.argv[2:] or [600])[0]
with ThreadPoolExecutor(os.cpu_count()) as threads:
    sys.exit(any(list(threads.map(fuzz, sys.argv[3:] or SEEDS))))
