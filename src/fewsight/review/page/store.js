// The server's state, and the one way to change it.

const $ = (id) => document.getElementById(id);
const FIELDS = 6;
const store = { state: null, cards: null, size: 0, details: new Map(), pending: new Set(), undo: [], trouble: "", queue: Promise.resolve(), waiting: 0 };

const byLikeness = (place) => store.cards[FIELDS * place];
const classOf = (card) => store.cards[FIELDS * card + 1];
const confidenceOf = (card) => store.cards[FIELDS * card + 2];
const isGiven = (card) => store.cards[FIELDS * card + 3] === 1;
const noveltyOf = (card) => store.cards[FIELDS * card + 4];
const topicOf = (card) => store.cards[FIELDS * card + 5];
const labelOf = (card) => store.state.classes[classOf(card)] ?? "";
const isUnfinished = (card) => store.cards[FIELDS * card + 3] % 1 > 0;
const holds = (card, c) => c >= 0 && (classOf(card) === c || (is("detect") && c < 24 && (noveltyOf(card) >> c) % 2 === 1));
const is = (task) => store.state.task === task;

async function ask(path, body) {
  const options = body === undefined ? { cache: "no-store" } : { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("fewsight review is not running. Start it again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function takeState(response) {
  const bytes = await response.arrayBuffer();
  if (!bytes.byteLength) return;
  const length = new Uint32Array(bytes, 0, 1)[0];
  store.state = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  store.cards = new Float32Array(bytes, 4 + length);
  store.size = store.cards.length / FIELDS;
  if (is("detect")) await loadDetails([...grid.shown.keys(), ...(large.card === null ? [] : [large.card])], true);
  refresh();
}

async function loadDetails(cards, afresh = false) {
  const wanted = afresh ? cards : cards.filter((card) => !store.details.has(card));
  const details = wanted.length ? await (await ask("details", wanted)).json() : [];
  if (afresh) store.details.clear();
  details.forEach((entry, i) => store.details.set(wanted[i], entry));
}

// Requests run one after another, in the order of the keys.
function enqueue(work, what = "Not saved") {
  store.waiting++;
  store.queue = store.queue.then(work).catch((error) => (store.trouble = `${what}: ${error.message}`)).then(() => {
    store.waiting--;
    drawStatus();
  });
  drawStatus();
}

function rowsNow(card) {
  if (is("detect")) return store.details.get(card).edited ? store.details.get(card).boxes : null;
  return isGiven(card) ? [{ label: labelOf(card) }] : null;
}

const summary = (card) => rowsNow(card)?.map(({ label, box }) => `${label} ${box?.map(Math.round)}`).sort().join("\n");

// Cards that get the same rows go together.
function groupChanges(cards, rowsOf) {
  const groups = new Map();
  for (const card of cards) {
    const rows = rowsOf(card);
    const key = JSON.stringify(rows);
    if (!groups.has(key)) groups.set(key, { cards: [], rows });
    groups.get(key).cards.push(card);
  }
  return [...groups.values()];
}

// A card shows its answer only once the server has it on the disk.
function change(cards, rowsOf, more = {}) {
  for (const card of cards) store.pending.add(card);
  enqueue(async () => {
    try {
      if (is("detect")) await loadDetails(cards);
      const before = new Map(cards.map((card) => [card, rowsNow(card)]));
      const response = await ask("answers", { changes: groupChanges(cards, rowsOf), ...more });
      store.trouble = "";
      await takeState(response);
      if (is("detect")) await loadDetails(cards);
      store.undo.push({ before, after: new Map(cards.map((card) => [card, summary(card)])), rename: more.rename ?? false });
    } finally {
      for (const card of cards) store.pending.delete(card);
      drawGrid();
    }
  });
}

// It leaves the cards that were answered again since, in another tab or in results.csv.
function undo() {
  enqueue(async () => {
    if (!store.undo.length) return;
    const { before, after, rename } = store.undo.at(-1);
    await takeState(await ask(`state?known=${store.state.version}`));
    if (is("detect")) await loadDetails([...before.keys()]);
    const cards = [...before.keys()].filter((card) => summary(card) === after.get(card));
    const response = await ask("answers", { changes: groupChanges(cards, (card) => before.get(card)), rename });
    const [card] = cards;
    store.undo.pop();
    store.trouble = cards.length < before.size ? "Not undone: an answer that was changed elsewhere since." : "";
    await takeState(response);
    if (large.card === null && grid.list.includes(card)) moveTo(grid.list.indexOf(card));
  });
}

// Picks up what the background job and other tabs have done.
function poll() {
  store.queue = store.queue
    .then(async () => takeState(await ask(`state?known=${store.state.version}`)))
    .catch((error) => {
      store.trouble ||= error.message;
      drawStatus();
    })
    .then(() => void setTimeout(poll, 700));
}
