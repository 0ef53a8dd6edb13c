// The sections of detect.

const drawBoxes = (boxes) => (pen, _, [left, top, width, height]) => {
  const stroke = pen.canvas.width / 256;
  for (const [x, y, w, h, label, missed] of boxes) {
    pen.setLineDash(missed ? [3 * stroke, 2 * stroke] : []);
    for (const [style, lineWidth] of [["#fff", 1.75 * stroke], [missed ? "#e5202e" : colour(label), stroke]]) {
      Object.assign(pen, { strokeStyle: style, lineWidth });
      pen.strokeRect(left + x * width, top + y * height, w * width, h * height);
    }
  }
};

const boxedPhotos = (items) => el("div", { class: "tiles large boxed" }, items.map((item) => tile(item, item.part ? "a part, enlarged" : "", drawBoxes(item.boxes))));
const legend = (text) => data.objects.flatMap((object, i) => [dot(i), `${object.name}${text(object, i)}\u2003`]);

function templatePicture({ across, down, edges, pairs, kept }) {
  const cell = 36;
  const strongest = Math.max(1, ...edges);
  const centre = (c) => [((c % across) + 0.5) * cell, (Math.floor(c / across) + 0.5) * cell];
  const picture = canvas(across * cell, down * cell, { role: "img", "aria-label": "Template", style: `width: ${across * 18}px` }, (pen) => {
    const line = (from, to) => (pen.beginPath(), pen.moveTo(...from), pen.lineTo(...to), pen.stroke());
    pen.fillRect(0, 0, across * cell, down * cell);
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3 });
    edges.forEach((weight, i) => {
      const [[x, y], angle] = [centre(Math.floor(i / 9)), (((i % 9) + 0.5) * Math.PI) / 9];
      const [dx, dy] = [-0.45 * cell * Math.sin(angle), 0.45 * cell * Math.cos(angle)];
      pen.globalAlpha = (weight / strongest) ** 1.5;
      line([x - dx, y - dy], [x + dx, y + dy]);
    });
    Object.assign(pen, { globalAlpha: 0.7, lineWidth: 2 });
    for (const [a, b, alike] of pairs) {
      pen.strokeStyle = alike ? "#ff7d8c" : "#6cb4f5";
      line(centre(a), centre(b));
    }
  });
  return el("figure", { class: "hint" }, picture, pairs.length > 0 && el("figcaption", {}, `${percent(kept)} of the features are kept`));
}

const templates = () => section("Templates", ["The edges that speak for each class.",
  data.objects.some((object) => object.templates[0]?.pairs.length) && " Lines join the selected pairs of cells whose curvature is alike (red) or unlike (blue) in an object."],
  el("div", { class: "sets" }, data.objects.map((object, i) => object.templates.length > 0 && el("div", {},
    el("h3", {}, dot(i), object.name, !object.mirrored && " (faces one way)"), el("div", { class: "sets" }, object.templates.map(templatePicture))))));

const precisionCurves = () => section("Precision against recall", ["Up is the share of boxes that are right, and across the share of objects found. On boxed photos, each held out from the fit that searched it. A dot is the default threshold. Average precision: ",
  ...legend((_, i) => ` ${data.curves[i]?.precision.toFixed(2) ?? ""}`)],
  chart("Precision against recall", [0, 0.25, 0.5, 0.75, 1].map((x) => [x, percent(x)]), data.curves));

const photoCounts = () => section("Counts", "The fullest photos; counts.csv has them all.",
  el("div", { class: "scroll" }, el("table", {},
    el("tr", {}, el("th", {}), data.counted[0].counts.map((_, i) => el("th", {}, data.objects[i].name))),
    data.counted.map(({ id, counts }) => el("tr", {}, el("th", { title: id }, id), counts.map((n) => el("td", {}, count(n))))))));

jobs.push(() => data.objects && [
  data.detected && section("Detections", legend((object) => `: ${count(object.count)}`), boxedPhotos(data.detected)),
  pair(data.curves && precisionCurves(), photoCounts()),
  data.mistakes && section("Misses and false alarms", "On the held-out photos that have most. A dashed red box was missed. A solid one is a false alarm, or an object that has no box yet.", boxedPhotos(data.mistakes)),
  data.objects.some((object) => object.templates.length > 0) && templates(),
]);
