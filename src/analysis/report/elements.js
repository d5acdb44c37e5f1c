// Building blocks. Strings only ever become text nodes, so a file's name cannot become markup.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const faint = (text, properties) => element("p", { className: "faint", ...properties }, text);
const button = (label, onclick, properties) => element("button", { onclick, ...properties }, label);
const card = (title, controls, ...body) => element("section", {}, element("header", {}, element("h2", {}, title), controls), ...body);

// Each row is {name, figures, share, depth?, title?}. The name may be an element.
function table(headings, rows) {
  const line = (row) => {
    const name = element("td", { title: row.title ?? (typeof row.name === "string" ? row.name : "") }, row.name);
    name.style.paddingLeft = `${16 * Math.min(row.depth ?? 0, 12)}px`;
    const fill = element("div");
    fill.style.width = `${100 * Math.min(1, row.share || 0)}%`;
    const figures = row.figures.map((figure) => element("td", {}, figure));
    return element("tr", {}, name, figures, element("td", {}, element("div", { className: "bar" }, fill)));
  };
  const head = element("tr", {}, [...headings, ""].map((heading) => element("th", {}, heading)));
  return element("div", { className: "rows" }, element("table", {}, head, rows.map(line)));
}

function formatTime(us, digits) {
  if (us < 1000) return `${Math.round(us)} µs`;
  return us < 1e6 ? `${(us / 1e3).toFixed(digits ?? 1)} ms` : `${(us / 1e6).toFixed(digits ?? 2)} s`;
}

function formatSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed([0, 0, 1, 2][power])} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

const formatPercent = (fraction) => `${Math.round(100 * (fraction || 0))}%`;
// For a figure that not every trace has.
const optional = (value, format) => (value === undefined ? "" : format(value));
const sumOf = (items, figure) => items.reduce((sum, item) => sum + figure(item), 0);

// A phase and its workers' runs share a hue.
function hueOf(name) {
  let hash = 7;
  for (const character of name.replace(/ \((worker|serial)\)$/, "")) hash = (hash * 31 + character.codePointAt(0)) % 100003;
  return Math.round(hash * 137.508) % 360;
}

const tooltip = {
  node: document.getElementById("tooltip"),
  show(event, title, lines) {
    const rest = lines.filter(Boolean).map((line) => element("div", {}, line));
    this.node.replaceChildren(element("b", {}, title), ...rest);
    this.node.hidden = false;
    this.node.style.left = "0";
    const { width, height } = this.node.getBoundingClientRect();
    const below = event.clientY + 16;
    this.node.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - width - 20))}px`;
    this.node.style.top = `${below + height < innerHeight ? below : Math.max(0, event.clientY - height - 8)}px`;
  },
  hide() {
    this.node.hidden = true;
  },
};

