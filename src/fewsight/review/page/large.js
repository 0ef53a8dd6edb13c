// The large view, in which a detector's boxes are accepted, rejected and drawn.

const large = { card: null, current: 0, label: null, picture: null };

function openLarge() {
  const card = grid.list[grid.cursor];
  if (card === undefined || !store.state.pictures) return;
  grid.selected = new Set([card]);
  if (card !== large.card) Object.assign(large, { card, current: 0, picture: el("img", { src: `around/${card}`, alt: "", draggable: false }) });
  if (!$("large").open) $("large").showModal();
  store.queue = store.queue.then(() => loadDetails([card])).then(drawLarge, () => {});
}

function closeLarge() {
  large.card = null;
  $("large").close();
  $("grid").focus();
}

function drawLarge() {
  const details = store.details.get(large.card);
  if (!details) return;
  const boxes = drawBoxes(details, large.current);
  if (details.crop) boxes.append(outline(details.crop, "", classOf(large.card)));
  $("stage").replaceChildren(el("div", { class: "picture" }, large.picture, boxes));
  $("about").replaceChildren(el("b", {}, captionOf(large.card).join(" ")), ` ${details.name}`, store.trouble && ` \u2014 ${store.trouble}`);
}

// edit(boxes, size) changes a copy.
function editBoxes(edit) {
  change([large.card], (card) => {
    const { boxes, size } = structuredClone(store.details.get(card));
    edit(boxes, size);
    return boxes;
  });
}

// Without a label it is accepted as it is; an empty one rejects it.
function judgeBox(label) {
  const current = large.current;
  editBoxes((boxes) => {
    const box = boxes[current];
    if (!box) return;
    const name = label ?? (box.label || box.guess);
    Object.assign(box, { label: name, guess: name ? "" : box.guess || box.label, confidence: 1 });
  });
  if (label) large.label = label;
  stepBox(1, false);
}

function stepBox(by, wrap = true) {
  const total = store.details.get(large.card)?.boxes.length || 1;
  large.current = wrap ? (large.current + by + total) % total : Math.min(large.current + by, total - 1);
  drawLarge();
}

function fit([x, y, width, height], [across, down]) {
  const [w, h] = [Math.min(Math.max(width, 2), across), Math.min(Math.max(height, 2), down)];
  return [Math.min(Math.max(x, 0), across - w), Math.min(Math.max(y, 0), down - h), w, h];
}

function addBox(box) {
  editBoxes((boxes, size) => {
    const middle = [0.4 * size[0], 0.4 * size[1], 0.2 * size[0], 0.2 * size[1]];
    large.current = boxes.push({ label: large.label ?? classKeys[0] ?? "object", guess: "", box: fit(box ?? middle, size) }) - 1;
  });
}

// `first` is 0 to move it, or 2 to resize it.
function nudgeBox(first, [dx, dy]) {
  editBoxes((boxes, size) => {
    const entry = boxes[large.current];
    if (!entry?.label) return;
    entry.box[first] += (dx * Math.max(...size)) / 100;
    entry.box[first + 1] += (dy * Math.max(...size)) / 100;
    Object.assign(entry, { box: fit(entry.box, size), guess: "", confidence: 1 });
  });
}

// A drag draws a box; a click chooses the smallest under it.
function pressStage(event) {
  const details = store.details.get(large.card);
  if (!is("detect") || !details || event.button !== 0) return;
  const at = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform($("stage").querySelector("svg").getScreenCTM().inverse());
    return [x, y].map((value, axis) => Math.min(Math.max(value, 0), details.size[axis]));
  };
  const [x0, y0] = at(event);
  const boxTo = ([x, y]) => [Math.min(x, x0), Math.min(y, y0), Math.abs(x - x0), Math.abs(y - y0)];
  const dragging = new AbortController();
  addEventListener("pointermove", (move) => {
    drawLarge();
    $("stage").querySelector("svg").append(outline(boxTo(at(move)), "current", -1));
  }, { signal: dragging.signal });
  addEventListener("pointerup", (up) => {
    dragging.abort();
    if (Math.min(Math.abs(up.clientX - event.clientX), Math.abs(up.clientY - event.clientY)) > 4) return addBox(boxTo(at(up)));
    const areas = details.boxes.map(({ box: [x, y, w, h] }) => (x <= x0 && x0 <= x + w && y <= y0 && y0 <= y + h ? w * h : Infinity));
    if (Math.min(...areas) < Infinity) large.current = areas.indexOf(Math.min(...areas));
    drawLarge();
  }, { signal: dragging.signal });
}
