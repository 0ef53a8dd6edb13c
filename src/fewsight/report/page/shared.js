// What the reports of all jobs share. The user's text reaches the page only as text nodes and attribute values.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const PALETTE = ["#3b7dc4", "#ee8a2e", "#3fa35b", "#d8454f", "#8f67bf", "#96624f", "#e073bb", "#76808a", "#b3ad1f", "#1fb2c2"];
const colour = (c) => PALETTE[c] ?? `hsl(${(c * 137.5) % 360} 55% ${40 + (c % 3) * 10}%)`;
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const count = (n) => n.toLocaleString("en");
const percent = (share) => `${Math.floor(100 * share + 1e-6)}%`;
const sheet = new Image();

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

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

const pair = (...sections) => el("div", { class: "side-by-side" }, ...sections);

// The script of each job adds a function that gives its sections, if the data is its own.
const jobs = [];
