// What the keys and buttons do.

let classKeys = []; // The class of each number key, which stays while the page is open.
// Classes that are digits have their own keys.
const digitOf = (name) => (classKeys.every((one) => /^\d$/.test(one)) ? name : "1234567890"[classKeys.indexOf(name)]);
const editingBoxes = () => is("detect") && large.card !== null;
const chosenCards = () => grid.list.filter((card) => grid.selected.has(card));

function answer(cards, rowsOf) {
  if (!cards.length) return;
  change(cards, rowsOf, { audit: view.key === "audit" });
  moveTo(Math.max(grid.cursor, grid.anchor) + 1);
}

function assign(label) {
  if (label === undefined) return;
  if (editingBoxes()) return judgeBox(label);
  if (!is("detect")) answer(chosenCards(), () => [{ label }]);
}

function accept() {
  if (editingBoxes()) return judgeBox();
  if (is("detect")) return answer(chosenCards(), (card) => store.details.get(card).boxes.map((box) => (box.label ? { ...box, guess: "", confidence: 1 } : box)));
  const seen = new Map(chosenCards().map((card) => [card, labelOf(card)]).filter(([, label]) => label || !is("classify")));
  answer([...seen.keys()], (card) => [{ label: seen.get(card) }]);
}

function reject() {
  if (editingBoxes()) return judgeBox("");
  answer(chosenCards(), () => (is("detect") ? [] : [{ label: "" }]));
}

// Tab completes the name. One that differs from a class only by its capitals is that class.
function askName(question, start, done) {
  const [dialog, input] = [$("ask"), $("name")];
  const lower = (text) => text.trim().toLowerCase();
  const matches = () => classKeys.filter((name) => lower(name).includes(lower(input.value)));
  $("question").textContent = question;
  input.value = start;
  input.oninput = () => ($("matches").textContent = (matches().length ? `Tab completes: ${matches().slice(0, 8).join(", ")}. ` : "") + (input.value && !classKeys.some((name) => lower(name) === lower(input.value)) ? "Enter makes a new class." : ""));
  input.onkeydown = (event) => {
    event.stopPropagation();
    if (event.isComposing || (event.key !== "Tab" && event.key !== "Enter")) return;
    event.preventDefault();
    if (event.key === "Tab") return void (input.value = matches()[0] ?? input.value);
    const typed = input.value.trim().normalize();
    dialog.close();
    if (typed) done((typed.length > 2 && classKeys.find((name) => name !== start && lower(name) === lower(typed))) || typed);
  };
  input.oninput();
  dialog.showModal();
  input.select();
}

function learnKey(name) {
  if (!classKeys.includes(name)) classKeys.push(name);
  return name;
}

const labelByName = () => askName(editingBoxes() ? "The class of this box" : `The class of ${count(grid.selected.size)} selected`, "", (name) => assign(learnKey(name)));

function nameTopic() {
  const cards = grid.list.filter((card) => !isGiven(card));
  askName(`The class of these ${count(cards.length)}. Label any that do not belong first.`, "", (name) => {
    if (cards.length) change(cards, () => [{ label: learnKey(name) }]);
    stepView(1);
  });
}

function rename() {
  const from = view.label ?? labelOf(grid.list[grid.cursor]);
  if (!from) return;
  askName(`A new name for ${from}`, from, (name) => enqueue(() => {
    const cards = cardsWhere((card) => isGiven(card) && labelOf(card) === from);
    if (!cards.length || name === from) return;
    if (!classKeys.includes(name)) classKeys[classKeys.indexOf(from)] = name;
    change(cards, () => [{ label: name }], { rename: true });
    if (view.label === from) enqueue(() => openView(`class ${name}`));
  }));
}

function selectAll() {
  grid.selected = new Set(grid.list);
  drawGrid();
}

// Each is its key, its name and what it does. The first ones are buttons too.
function actions() {
  return [
    view.topic && ["T", "Name this topic", nameTopic],
    is("detect") && store.state.learns && ["G", "Train again", () => enqueue(async () => takeState(await ask("learn", {})), "Not learnt")],
    (!is("detect") || editingBoxes()) && ["L", "Label\u2026", labelByName],
    ["Enter", "Accept", accept],
    !is("classify") && ["X", is("tag") ? "Unnamed" : "Reject", reject],
    view.fixed && ["N", "Next ones", () => openView(view.key)],
    ["U", "Undo", undo],
    is("classify") && ["R", "Rename class", rename],
    ["Delete", "Clear my answer", () => grid.selected.size && change(chosenCards(), () => null)],
    large.card === null && ["A", "Select all", selectAll],
    ["Space", "Large view", () => (large.card === null ? openLarge() : closeLarge())],
    editingBoxes() && ["B", "New box", () => addBox()],
    ["[", "", () => stepView(-1)],
    ["]", "Views", () => stepView(1)],
  ].filter(Boolean);
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function navigate(event) {
  const arrow = ARROWS[event.key];
  if (arrow && editingBoxes() && (event.shiftKey || event.ctrlKey)) return () => nudgeBox(event.shiftKey ? 2 : 0, arrow);
  if (arrow?.[1] && editingBoxes()) return () => stepBox(arrow[1]);
  const page = grid.rows * grid.columns;
  const by = arrow ? arrow[0] + arrow[1] * grid.columns : { PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
  return by && (() => moveTo(grid.cursor + by, event.shiftKey && large.card === null));
}

function pressKey(event) {
  const key = { " ": "Space", Backspace: "Delete" }[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  if ($("ask").open || event.altKey || (event.target.closest("button") && (key === "Enter" || key === "Space"))) return;
  const action = navigate(event) || (event.ctrlKey || event.metaKey ? { Z: undo, A: selectAll }[key]
    : /^\d$/.test(key) ? () => assign(classKeys.find((name) => digitOf(name) === key)) : actions().find(([own]) => own === key)?.[2]);
  if (!action) return;
  event.preventDefault();
  action();
}
