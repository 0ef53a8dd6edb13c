// The views, and all around the grid.

let view = { key: "" };
let sizes = [];
const unanswered = (card) => !isGiven(card);

function cardsWhere(wanted) {
  const cards = [];
  for (let place = 0; place < store.size; place++) if (wanted(byLikeness(place))) cards.push(byLikeness(place));
  return cards;
}

const rising = (cards, value) => cards.sort((a, b) => value(a) - value(b));
const surestFirst = (cards) => (is("classify") ? cards : rising(cards, (card) => -confidenceOf(card)));

function randomCards() {
  const cards = cardsWhere(unanswered);
  return Array.from({ length: Math.min(40, cards.length) }, () => cards.splice(Math.floor(Math.random() * cards.length), 1)[0]);
}

// A fixed view keeps its cards while they are answered.
function views() {
  const open = store.state.topics.map(() => 0);
  for (let card = 0; open.length && card < store.size; card++) if (topicOf(card) >= 0) open[topicOf(card)] += !isGiven(card);
  const guessing = sizes.some((size) => size.all > size.given);
  return [
    is("classify") && { key: "ask", name: "Most worth labelling", fixed: true, list: async () => (await ask("suggestions")).json(),
      hint: "Label these, and skip those that you cannot tell." + (classKeys.length > 1 ? "" : " With two classes, the model starts to guess.") },
    guessing && { key: "doubt", name: "In doubt", fixed: true, list: () => rising(cardsWhere(unanswered), confidenceOf), hint: "The least sure first." },
    guessing && is("classify") && { key: "novel", name: "Unlike any label", fixed: true, list: () => rising(cardsWhere(unanswered), (card) => -noveltyOf(card)),
      hint: "A class that you have not named yet would be here." },
    guessing && !is("detect") && !is("tag") && { key: "audit", name: "Audit", fixed: true, list: randomCards,
      hint: "A random sample. Accept or correct every one, in order, to learn how right the model is." },
    { key: "all", name: "All", size: store.size, list: () => cardsWhere(() => true),
      hint: is("detect") ? "Open a photo to accept, reject and draw boxes. Finish each photo that you touch: the rest of it counts as background." : is("classify") ? "Similar images are side by side." : "In the order of the files." },
    { key: "given", name: "Answered", size: cardsWhere(isGiven).length, list: () => rising(cardsWhere(isGiven), classOf), hint: "Your own answers." },
    !is("classify") && { key: "none", name: is("tag") ? "Unnamed" : "Nothing found", list: () => cardsWhere((card) => classOf(card) < 0), hint: "These have no label." },
    ...classKeys.map((label) => {
      const c = store.state.classes.indexOf(label);
      return { key: `class ${label}`, group: "Classes", name: label, label, c, digit: digitOf(label), size: sizes[c]?.all ?? 0,
        list: () => surestFirst(cardsWhere((card) => holds(card, c))), hint: "Select any that are wrong, and give them their class." };
    }),
    ...store.state.topics.map((name, t) => ({ key: `topic ${name}`, group: "Topics", name, topic: true, size: open[t] || "\u2713", list: () => cardsWhere((card) => topicOf(card) === t),
      hint: "These images have something in common. Name it, if it is one of your classes." })),
  ].filter(Boolean);
}

function openView(key) {
  const opened = (view = views().find((one) => one.key === key) ?? views()[0]);
  const show = (list) => {
    if (view !== opened) return;
    grid.list = list;
    drawFrame();
    moveTo(0);
  };
  show([]);
  enqueue(async () => show(await opened.list()), "Not shown");
}

function stepView(by) {
  const all = views();
  openView(all.at((all.findIndex(({ key }) => key === view.key) + by) % all.length).key);
}

function button(attributes, act, ...children) {
  const node = el("button", attributes, ...children);
  node.onclick = () => {
    $("grid").focus();
    act();
  };
  return node;
}

const keyHints = (list) => list.map(([key, name]) => el("span", {}, el("kbd", {}, key), ` ${name}`));

function drawFrame() {
  const focused = document.activeElement.dataset.key;
  $("views").replaceChildren(...views().flatMap((one, i, all) => [
    ...(one.group !== all[i - 1]?.group ? [el("h2", {}, one.group)] : []),
    button({ "aria-current": one.key === view.key, "data-key": one.key }, () => openView(one.key), one.label && paint(el("i", { class: "dot" }), one.c),
      el("span", {}, one.name), one.size !== undefined && el("small", {}, count(one.size)), one.digit && el("kbd", {}, one.digit)),
  ]));
  $("hint").textContent = view.hint ?? "";
  const buttons = actions().slice(0, actions().findIndex(([key]) => key === "U") + 1);
  $("actions").replaceChildren(...buttons.map(([key, name, act]) => button({ "data-key": key }, act, `${name} `, el("kbd", {}, key))));
  $("keys").replaceChildren(...keyHints([["Arrows", "Move"], ["Shift", "Select a range"], ...(is("detect") ? [] : [["0-9", "Class"]]), ...actions().slice(buttons.length)]));
  $("large-keys").replaceChildren(...keyHints([["\u2190 \u2192", "Image"], ...classKeys.slice(0, 10).map((name) => [digitOf(name), name]), ["L", "Label\u2026"], ["Enter", "Accept"], ...(is("classify") ? [] : [["X", is("tag") ? "Unnamed" : "Reject"]]),
    ...(is("detect") ? [["\u2191 \u2193", "Box"], ["Drag or B", "New box"], ["Ctrl+Arrows", "Move it"], ["Shift+Arrows", "Resize it"]] : []), ["U", "Undo"], ["Esc", "Close"]]));
  if (focused) [...document.querySelectorAll("button")].find((node) => node.dataset.key === focused)?.focus();
}

function drawStatus() {
  const { busy, failure } = store.state;
  const trouble = store.trouble || (failure && `Saved, but not learnt: ${failure}`);
  $("status").className = trouble ? "failed" : "";
  $("status").textContent = trouble || (store.waiting ? "Working\u2026" : busy ? "Saved. Refining the results\u2026" : "Saved");
}

function refresh() {
  const { classes, audit, sure } = store.state;
  sizes = classes.map(() => ({ all: 0, given: 0 }));
  let [answered, confident] = [0, 0];
  for (let card = 0; card < store.size; card++) {
    answered += isGiven(card);
    confident += confidenceOf(card) >= sure;
    for (const c of is("detect") ? classes.keys() : [classOf(card)]) {
      if (!holds(card, c)) continue;
      sizes[c].all++;
      sizes[c].given += isGiven(card);
    }
  }
  // A class that is gone frees its key only if that moves no other.
  while (!store.pending.size && !is("detect") && classKeys.length && !sizes[classes.indexOf(classKeys.at(-1))]?.all) classKeys.pop();
  classes.forEach((name, c) => (sizes[c].all || is("detect")) && learnKey(name));
  const figure = (value, meaning) => el("div", {}, el("b", {}, value), meaning);
  $("figures").replaceChildren(figure(count(answered), `of ${count(store.size)} answered`), ...(is("detect") ? [] : [figure(percent(confident / store.size), "confident")]),
    ...(is("detect") || is("tag") ? [] : [audit.total ? figure(percent(audit.right / audit.total), `right in ${count(audit.total)} audited (${audit.interval.map(percent).join(" to ")})`)
      : figure("\u2013", "right; not audited yet")]));
  if (view.key && !view.fixed) setList((view = views().find(({ key }) => key === view.key) ?? view).list());
  drawFrame();
  drawGrid();
  drawLarge();
  drawStatus();
}

(async () => {
  await takeState(await ask("state"));
  document.title = `${store.state.title} \u00b7 fewsight`;
  $("title").textContent = store.state.title;
  $("grid").onscroll = drawGrid;
  $("grid").onclick = clickGrid;
  $("grid").ondblclick = openLarge;
  $("stage").onpointerdown = pressStage;
  $("large").oncancel = closeLarge;
  onresize = drawGrid;
  onkeydown = pressKey;
  onbeforeunload = (event) => void (store.pending.size && event.preventDefault());
  const answered = cardsWhere(isGiven).length;
  openView(store.state.topics.length && !answered ? `topic ${store.state.topics[0]}` : is("detect") || answered === store.size ? "all" : "");
  $("grid").focus();
  poll();
})();
