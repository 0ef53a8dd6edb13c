// What the reports and the review page share. The user's text reaches a page only as text nodes and attribute values.
"use strict";

const PALETTE = ["#3b7dc4", "#ee8a2e", "#3fa35b", "#d8454f", "#8f67bf", "#96624f", "#e073bb", "#76808a", "#b3ad1f", "#1fb2c2"];
const colour = (c) => PALETTE[c] ?? `hsl(${(c * 137.5) % 360} 55% ${40 + (c % 3) * 10}%)`;
const count = (n) => n.toLocaleString("en");
const percent = (share) => `${Math.floor(100 * share + 1e-6)}%`;

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

