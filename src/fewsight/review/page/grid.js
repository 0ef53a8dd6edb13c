// The grid. Only the cards in sight exist, so only their pictures load.

const grid = { list: [], cursor: 0, anchor: 0, selected: new Set(), shown: new Map(), columns: 1, side: 0, rows: 1 };
const TALLEST = 8e6; // Browsers cap an element's height, so longer lists scroll in proportion.

function paint(node, c) {
  node.style.setProperty("--colour", c < 0 ? "#8b939b" : colour(c));
  return node;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const outline = ([x, y, width, height], kind, c) => paint(svg("rect", { x, y, width, height, class: kind }), c);

function drawBoxes({ size, boxes }, current = null) {
  const unit = Math.max(...size) / 55;
  return svg("svg", { viewBox: `0 0 ${size.join(" ")}` }, ...boxes.flatMap(({ label, guess, confidence, box }, i) => [
    outline(box, `${!label ? "rejected" : label === guess ? "guessed" : ""} ${i === current ? "current" : ""}`, store.state.classes.indexOf(label)),
    ...(i === current ? [svg("text", { x: box[0] + unit / 3, y: box[1] + unit, "font-size": unit, "stroke-width": unit / 6 },
      !label ? "rejected" : label === guess ? `${label}? ${percent(confidence)}` : label)] : []),
  ]));
}

function captionOf(card) {
  const mark = isGiven(card) ? "\u2713" : confidenceOf(card) > 0 ? percent(confidenceOf(card)) : "";
  if (is("detect")) return [`${store.details.get(card)?.boxes.filter((box) => box.label).length ?? ""} found`, isGiven(card) ? mark : isUnfinished(card) ? "unfinished" : ""];
  return [labelOf(card) || (mark ? (is("tag") ? "unnamed" : "none") : store.state.topics[topicOf(card)] ?? ""), mark];
}

function fillCard(node, card) {
  const [name, mark] = captionOf(card);
  const details = store.details.get(card);
  node.className = `card${isGiven(card) ? " given" : ""}${store.pending.has(card) ? " pending" : ""}${card === grid.list[grid.cursor] ? " cursor" : ""}`;
  node.setAttribute("aria-selected", grid.selected.has(card));
  paint(node, classOf(card)).lastChild.replaceChildren(el("span", { title: name }, name), el("small", {}, mark));
  if (!details || node.details === details) return;
  node.details = details;
  node.title = details.name;
  if (!store.state.pictures) node.firstChild.replaceChildren(details.name);
  node.querySelector("svg")?.remove();
  if (is("detect")) node.firstChild.append(drawBoxes(details));
}

const fullHeight = () => Math.ceil(grid.list.length / grid.columns) * (grid.side + 22);
const scrollRatio = () => Math.max(1, (fullHeight() - $("grid").clientHeight) / (TALLEST - $("grid").clientHeight));

function drawGrid() {
  const [frame, sheet] = [$("grid"), $("sheet")];
  grid.columns = Math.max(1, Math.floor(sheet.clientWidth / (is("detect") ? 260 : 128)));
  grid.side = Math.floor(sheet.clientWidth / grid.columns);
  const step = grid.side + 22;
  grid.rows = Math.max(1, Math.floor(frame.clientHeight / step));
  sheet.style.height = `${Math.min(fullHeight(), TALLEST)}px`;
  const top = frame.scrollTop * scrollRatio();
  const first = Math.max(0, Math.floor(top / step) - 1) * grid.columns;
  const cards = grid.list.slice(first, first + (grid.rows + 3) * grid.columns);
  const wanted = new Set(cards);
  for (const [card, node] of grid.shown) {
    if (wanted.has(card)) continue;
    node.querySelector("img")?.removeAttribute("src"); // Calls off its request.
    node.remove();
    grid.shown.delete(card);
  }
  cards.forEach((card, i) => {
    if (!grid.shown.has(card)) {
      const picture = el("div", { class: "picture" }, store.state.pictures && el("img", { src: `tile/${card}`, alt: "", draggable: false }));
      grid.shown.set(card, sheet.appendChild(el("div", { role: "option", id: `card-${card}` }, picture, el("div", { class: "caption" }))));
    }
    const node = grid.shown.get(card);
    node.place = first + i;
    Object.assign(node.style, { width: `${grid.side}px`, height: `${step}px`, left: `${(node.place % grid.columns) * grid.side}px`,
      top: `${Math.floor(node.place / grid.columns) * step - top + frame.scrollTop}px` });
    fillCard(node, card);
  });
  frame.setAttribute("aria-activedescendant", `card-${grid.list[grid.cursor]}`);
  clearTimeout(grid.timer);
  if (cards.some((card) => !store.details.has(card))) {
    grid.timer = setTimeout(() => (store.queue = store.queue.then(() => loadDetails(cards)).then(drawGrid, () => {})), 40);
  }
}

function moveTo(place, extend = false) {
  grid.cursor = Math.max(0, Math.min(place, grid.list.length - 1));
  if (!extend) grid.anchor = grid.cursor;
  grid.selected = new Set(grid.list.slice(Math.min(grid.anchor, grid.cursor), Math.max(grid.anchor, grid.cursor) + 1));
  const [frame, step] = [$("grid"), grid.side + 22];
  const top = Math.floor(grid.cursor / grid.columns) * step;
  frame.scrollTop = Math.max(Math.min(frame.scrollTop * scrollRatio(), top), top + step - frame.clientHeight) / scrollRatio();
  drawGrid();
  if (large.card !== null) openLarge();
}

// The cursor and the selection stay on their cards.
function setList(list) {
  const [cursor, anchor] = [grid.cursor, grid.anchor].map((place) => list.indexOf(grid.list[place]));
  const selected = list.filter((card) => grid.selected.has(card));
  grid.list = list;
  grid.cursor = cursor >= 0 ? cursor : Math.max(0, Math.min(grid.cursor, list.length - 1));
  grid.anchor = anchor >= 0 ? anchor : grid.cursor;
  grid.selected = new Set(selected.length ? selected : list.slice(grid.cursor, grid.cursor + 1));
  drawGrid();
}

function clickGrid(event) {
  const place = event.target.closest(".card")?.place;
  if (place === undefined) return;
  if (!event.ctrlKey && !event.metaKey) return moveTo(place, event.shiftKey);
  if (!grid.selected.delete(grid.list[place])) grid.selected.add(grid.list[place]);
  grid.cursor = grid.anchor = place;
  drawGrid();
}
