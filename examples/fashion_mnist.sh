#!/usr/bin/env bash
# Labels the 60,000 images of Fashion-MNIST from 40 answers. Usage: fashion_mnist.sh OUT
set -euo pipefail
out=${1:?give the folder for the results}
data=/usr/share/datasets/fashion-mnist # Debian's dataset-fashion-mnist
images=$data/train-images-idx3-ubyte.gz
mkdir -p "$out"

# The truth as a table. Its file has 8 bytes of header, then one byte an image.
zcat $data/train-labels-idx1-ubyte.gz | od -An -v -j8 -tu1 -w1 | awk '
  BEGIN { split("T-shirt,Trouser,Pullover,Dress,Coat,Sandal,Shirt,Sneaker,Bag,Ankle boot", names, ","); print "id,label" }
  { print NR - 1 "," names[$1 + 1] }' >"$out/truth.csv"

echo "1. Choose the 40 images most worth labelling."
fewsight suggest "$images" -n 40 -o "$out/ask"

echo "2. Answer them. A person would look at the pictures; here the truth file does."
awk -F, 'NR == FNR { asked[$1]; next } $1 in asked' "$out/ask/results.csv" "$out/truth.csv" >"$out/labels.csv"

echo "3. Classify all 60,000."
fewsight classify "$images" --labels "$out/labels.csv" -o "$out"

echo "4. Score the other 59,960 against the truth."
fewsight score "$out/results.csv" --truth "$out/truth.csv"

echo
echo "The report: $(realpath "$out/report.html")"
