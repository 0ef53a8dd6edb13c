// The sections of classify, apply and suggest.

const className = (c) => data.classes[c]?.name ?? "another class";

function counts() {
  const largest = Math.max(1, ...data.classes.map((c) => c.count));
  const rows = data.classes.flatMap((c, i) => [
    el("a", { href: `#class-${i}`, title: c.name }, dot(i), c.name),
    el("div", { class: "bar", style: `--colour: ${colour(i)}; width: ${(100 * c.count) / largest}%`, title: `${count(c.sure)} sure` },
      el("div", { style: `width: ${(100 * c.sure) / Math.max(1, c.count)}%` })),
    el("span", {}, count(c.count)),
  ]);
  const left = data.more_classes ? ` ${count(data.more_classes)} smaller classes are only in results.csv.` : "";
  return section("How many of each", `The solid part has confidence 0.9 or more.${left}`,
    el("div", { class: "scroll" }, el("div", { class: "counts" }, rows)));
}

function map() {
  const [width, height, margin] = [1160, 740, 30];
  const at = (item) => [margin + item.x * (width - 2 * margin), margin + item.y * (height - 2 * margin)];
  const points = canvas(width, height, { class: "points", role: "img", "aria-label": "Map of the collection" }, (pen) => {
    pen.strokeStyle = themed("--ink");
    pen.lineWidth = 3;
    for (const item of [...data.map].sort((a, b) => Boolean(a.given) - Boolean(b.given))) {
      pen.globalAlpha = 0.3 + 0.7 * item.confidence ** 2;
      pen.fillStyle = colour(item.class);
      pen.beginPath();
      pen.arc(...at(item), item.given ? 8 : Math.min(9, 3 + 1500 / data.map.length), 0, 7);
      pen.fill();
      if (item.given) pen.stroke();
    }
  });
  const tip = el("div", { class: "tip large", hidden: "" });
  points.onmousemove = (event) => {
    const scale = width / points.clientWidth;
    const distance = (item) => Math.hypot(at(item)[0] - event.offsetX * scale, at(item)[1] - event.offsetY * scale);
    const item = data.map.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    tip.hidden = distance(item) > 30;
    tip.replaceChildren(tile(item, `${className(item.class)}, ${item.given ? "labelled" : percent(item.confidence)}`));
    tip.style.left = `${Math.min(event.offsetX + 14, points.clientWidth - 110)}px`;
    tip.style.top = `${event.offsetY + 14}px`;
  };
  points.onmouseleave = () => (tip.hidden = true);
  return section("Map", `${count(data.map.length)} items; similar ones lie together. Ringed ones are your labels, and pale ones are in doubt.`,
    el("div", { class: "map" }, points, tip));
}

// A mark is [x, y, cell size, sign, edge direction or null].
function signedPicture(marks) {
  const side = 264;
  return canvas(side, side, { role: "img", "aria-label": "Signed features" }, (pen) => {
    pen.lineCap = "round";
    pen.lineWidth = 4;
    for (const [x, y, size, sign, edge] of marks) {
      pen.fillStyle = pen.strokeStyle = themed(sign > 0 ? "--more" : "--less");
      const half = (size * side) / 2;
      if (edge === null) {
        pen.globalAlpha = size > 0.15 ? 0.15 : 0.85;
        pen.fillRect(x * side - half, y * side - half, 2 * half, 2 * half);
        continue;
      }
      // Opposite gradients lie along one edge; each is drawn on its own side of it.
      const [dx, dy] = [Math.cos(edge) * half * 0.85, Math.sin(edge) * half * 0.85];
      const [cx, cy] = [x * side - dy * 0.2, y * side + dx * 0.2];
      pen.globalAlpha = 0.8;
      pen.beginPath();
      pen.moveTo(cx - dx, cy - dy);
      pen.lineTo(cx + dx, cy + dy);
      pen.stroke();
    }
  });
}

function why(c) {
  const line = ([name, sign]) => el("div", { title: name }, el("b", { class: sign > 0 ? "more" : "less" }, sign > 0 ? "+ " : "\u2212 "), name);
  const total = c.parts?.reduce((sum, [, features]) => sum + features, 0);
  const part = ([name, features]) => features > 0 && el("div", { class: "part", style: `--share: ${percent(features / total)}` }, `${percent(features / total)} ${name}`);
  return [
    c.marks && el("div", { class: "why" }, el("h4", {}, "Signed features"), signedPicture(c.marks)),
    c.named && el("div", { class: "why named" }, el("h4", {}, "Signed features"), c.named.map(line)),
    c.parts && el("div", { class: "why named" }, el("h4", {}, "Parts it relies on"), c.parts.map(part)),
  ];
}

function classes() {
  const strip = (kind, title, items, caption) => items && el("div", { class: kind }, items.length > 0 && el("h4", {}, title), tiles(items, caption));
  const confidence = (item) => percent(item.confidence);
  const rows = data.classes.map((c, i) => c.surest && el("div", { class: "class", id: `class-${i}` },
    el("div", {}, el("h3", {}, dot(i), c.name), el("p", { class: "hint" }, `${count(c.count)} in all`, el("br", {}), `${count(c.sure)} sure`,
      c.examples && [el("br", {}), `${count(c.labelled)} labelled`])),
    strip("examples", c.examples?.length < c.labelled ? `${c.examples.length} of your labels` : "Your labels", c.examples, () => ""),
    strip("strip", "Surest", c.surest, confidence),
    strip("strip", "Least sure", c.doubtful, confidence),
    why(c)));
  const signed = data.classes.some((c) => c.marks || c.named);
  const left = rows.includes(undefined) ? " Only the largest classes are shown." : "";
  return section("Classes", [`Correct wrong answers in results.csv, then give that file to classify as labels.${left}`, ...(signed
    ? [" Signed features are what best tells a class: it has ", el("b", { class: "more" }, "more"), " or ", el("b", { class: "less" }, "less"), " of them than the rest.",
      data.classes.some((c) => c.marks) && " A stroke is an edge at that place, and a square is its colour or texture."]
    : [])], rows);
}

function agreement() {
  const { classes: shown, shares } = data.agreement;
  const cell = (share, i, j) => i === j ? el("td", {}) : el("td", {
    style: `background: color-mix(in srgb, var(--accent) ${Math.max(0, Math.min(70, 150 * (share - 0.35)))}%, transparent)`,
    title: `${className(shown[i])} and ${className(shown[j])}`,
  }, String(Math.round(100 * share)));
  return section("Which classes are alike", "The percentage of features with the same sign in both. High pairs are the easiest to confuse.",
    el("div", { style: "overflow-x: auto" }, el("table", {},
      el("thead", {}, el("tr", {}, el("th", {}), shown.map((c) => el("th", {}, el("span", {}, className(c)))))),
      el("tbody", {}, shares.map((row, i) => el("tr", {}, el("th", {}, className(shown[i])), row.map((share, j) => cell(share, i, j))))))));
}

const novel = () => section("Unlike any label", "Look at these: a class that has no label yet would show here first.",
  tiles(data.novel, (item) => `${className(item.class)}?`, "large"));

const asked = () => section("Label these", `Write each one's class in the label column of results.csv, then give that file to ${
  data.audit ? "score as the truth" : "classify as labels"}.`,
  tiles(data.asked, () => "", data.sheet?.side > 96 ? "large huge" : "large"));

jobs.push(() => [
  data.asked && asked(),
  data.classes && pair(counts(), data.map && map()),
  data.classes && classes(),
  pair(data.novel && novel(), data.agreement && agreement()),
]);
