// The sections of topics.

// Dims the picture, but for where the topic's words are.
const spotlight = (spots) => (pen, picture, [left, top, width, height]) => {
  const path = new Path2D();
  for (const [x, y, share] of spots) {
    const radius = Math.max(5, Math.min(0.12, share) * 1.3 * Math.max(width, height));
    path.moveTo(left + x * width + radius, top + y * height);
    path.arc(left + x * width, top + y * height, radius, 0, 7);
  }
  pen.fillStyle = "#0007";
  pen.fillRect(left, top, width, height);
  pen.strokeStyle = "#ffd23f";
  pen.lineWidth = 3;
  pen.stroke(path);
  pen.clip(path);
  picture();
};

function interferencePlot(topic, place) {
  const [width, height] = [480, 150];
  const highest = Math.max(120, ...topic.interference);
  const y = (value) => height * (1 - Math.max(0, value) / highest);
  return canvas(width, height, { class: "plot", role: "img", "aria-label": `Interference with ${topic.name}` }, (pen) => {
    const step = width / topic.interference.length;
    topic.interference.forEach((value, i) => {
      pen.globalAlpha = data.plotted[i] === place ? 1 : 0.55;
      pen.fillStyle = data.plotted[i] === null ? themed("--soft") : colour(data.plotted[i]);
      pen.fillRect(i * step, Math.min(y(value), height - 2), step, height);
    });
    pen.globalAlpha = 1;
    pen.strokeStyle = themed("--ink");
    pen.setLineDash([6, 6]);
    pen.strokeRect(-2, y(topic.threshold), width + 4, 2 * height);
  });
}

function topicList() {
  const drawn = data.topics.some((topic) => topic.members.some((item) => item.spots));
  const caption = (item) => percent(item.confidence) + (item.also ? `, also ${item.also}` : "");
  const rows = (withWords) => data.topics.map((topic, place) => el("div", { class: "class topic" },
    el("div", {}, el("h3", {}, dot(place), topic.name), el("p", { class: "hint" }, `${count(topic.count)} items`), interferencePlot(topic, place)),
    el("div", { class: "strip" }, topic.words && el("p", { class: "words" }, topic.words.join(", ")),
      el("div", { class: `tiles ${data.sheet ? "large" : ""}` },
        topic.members.map((item) => tile(item, caption(item), withWords && item.spots ? spotlight(item.spots) : undefined))))));
  const list = el("div", {}, rows(true));
  const toggle = el("input", { type: "checkbox", checked: "" });
  toggle.onchange = () => list.replaceChildren(...rows(toggle.checked));
  const left = data.more_topics ? ` ${count(data.more_topics)} smaller topics are only in results.csv.` : "";
  return section("Topics", ["Members from the clearest to the least clear. The plot has a bar for each of a sample of all items: its interference ",
    `with this topic, against the dashed threshold. Rename topics in results.csv, then give that file to classify as labels.${left}`],
    drawn && el("label", { class: "hint" }, toggle, " Show where each topic's words are"), list);
}

const noTopics = () => section("No topics", "Nothing recurs clearly among these items. With --topics N they are divided all the same.");

const strays = () => section("In no topic", "A sample of the items that belong nowhere.", tiles(data.strays, () => ""));

const copies = () => section("Near-duplicates", "duplicates.csv lists them all.", pictureSets(data.copies, "alike"));

jobs.push(() => data.topics && [data.topics.length ? topicList() : noTopics(), pair(data.strays && strays(), data.copies && copies())]);
