// Draws the report from its data.

function render() {
  document.title = `${data.title} \u00b7 fewsight`;
  document.querySelector("main").replaceWith(el("main", {},
    el("header", {}, el("div", { class: "brand" }, "fewsight"), el("h1", {}, data.title), el("p", { class: "hint" }, data.subtitle)),
    el("div", { class: "figures" }, data.figures.map(([value, meaning]) =>
      el("div", { class: "figure" }, el("b", {}, typeof value === "number" ? count(value) : value), meaning))),
    jobs.flatMap((sections) => sections())));
}

if (data.sheet) {
  sheet.onload = render;
  sheet.src = data.sheet.source;
} else {
  render();
}
