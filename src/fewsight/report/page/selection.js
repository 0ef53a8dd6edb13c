// The sections of select.

function selectionCurve() {
  const most = Math.max(2, data.curve.at(-1)[0]);
  const along = (kept) => Math.log(kept) / Math.log(most);
  const place = ([kept, right]) => [along(kept), right];
  const ticks = data.curve.map(([kept]) => [along(kept), count(kept)]).filter(([x]) => x < 0.88 || x === 1);
  return section("Accuracy against features kept", "By five-fold cross-validation: neither the selection nor the SVM saw the rows that it is scored on. The dot is what was kept; --keep asks for another number.",
    chart("Accuracy against features kept", ticks, [{ points: [...data.curve.filter(([kept]) => kept !== data.chosen[0]), data.chosen].sort((a, b) => a[0] - b[0]).map(place), mark: place(data.chosen) }]));
}

const selectedList = () => section("Kept features", "The most important ones; selected.csv lists them all.",
  el("div", { class: "scroll" }, el("div", { class: "counts" }, data.selected.flatMap(([name, weight]) => [
    el("a", { title: name }, name),
    el("div", { class: "bar", style: `--colour: ${colour(0)}; width: ${100 * weight}%` }, el("div", {})),
    el("span", {}, weight.toFixed(2)),
  ]))));

jobs.push(() => data.selected && [pair(data.curve && selectionCurve(), selectedList())]);
