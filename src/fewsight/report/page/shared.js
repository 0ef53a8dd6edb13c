// What the reports of all jobs share.

const data = JSON.parse(document.getElementById("data").textContent);
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const sheet = new Image();

function canvas(width, height, attributes, draw) {
  const node = el("canvas", { width, height, ...attributes });
  draw(node.getContext("2d"));
  return node;
}

const section = (title, hint, ...children) => el("section", {}, el("h2", {}, title), el("p", { class: "hint" }, hint), ...children);
const dot = (c) => el("i", { class: "dot", style: `--colour: ${colour(c)}` });

// overlay(pen, picture, frame) may draw on it: picture() draws it again, and frame is its [left, top, width, height].
function tile(item, caption, overlay) {
  const { side, columns, aspects } = data.sheet ?? {};
  const size = overlay ? 2 * side : side;
  const picture = item.tile === undefined
    ? el("span", { class: "id" }, item.id)
    : canvas(size, size, { role: "img", "aria-label": item.id }, (pen) => {
        const draw = () => pen.drawImage(sheet, (item.tile % columns) * side, Math.floor(item.tile / columns) * side, side, side, 0, 0, size, size);
        const [width, height] = [size * Math.min(1, aspects[item.tile]), size / Math.max(1, aspects[item.tile])];
        draw();
        overlay?.(pen, draw, [(size - width) / 2, (size - height) / 2, width, height]);
      });
  return el("figure", { class: "tile", title: item.id }, picture,
    item.tile !== undefined && el("span", { class: "name" }, el("bdi", {}, item.id)), caption && el("figcaption", {}, caption));
}

const tiles = (items, caption, size = "") => el("div", { class: `tiles ${size}` }, items.map((item) => tile(item, caption(item))));

const pictureSets = (sets, noun) =>
  el("div", { class: "sets" }, sets.map((set) => el("div", {}, el("h4", {}, `${count(set.count)} ${noun}`), tiles(set.members, () => ""))));

// Both axes run from 0 to 1. A tick is [x, text]; a line is { points, mark }.
function chart(label, ticks, lines) {
  const [width, height] = [1100, 640];
  const at = ([x, y]) => [80 + x * (width - 130), height - 50 - y * (height - 70)];
  return canvas(width, height, { class: "plot", role: "img", "aria-label": label }, (pen) => {
    Object.assign(pen, { font: "22px system-ui", fillStyle: themed("--soft"), strokeStyle: themed("--line"), lineWidth: 2, textAlign: "right" });
    for (const y of [0, 0.25, 0.5, 0.75, 1]) {
      pen.strokeRect(...at([0, y]), width - 130, 0.1);
      pen.fillText(percent(y), 70, at([0, y])[1] + 7);
    }
    pen.textAlign = "center";
    for (const [x, text] of ticks) pen.fillText(text, at([x, 0])[0], height - 16);
    lines.forEach(({ points, mark }, i) => {
      Object.assign(pen, { fillStyle: colour(i), strokeStyle: colour(i), lineWidth: 4 });
      pen.beginPath();
      for (const point of points) pen.lineTo(...at(point));
      pen.stroke();
      pen.beginPath();
      pen.arc(...at(mark), 10, 0, 7);
      pen.fill();
    });
  });
}

const pair = (...sections) => el("div", { class: "side-by-side" }, ...sections);

// The script of each job adds a function that gives its sections, if the data is its own.
const jobs = [];
