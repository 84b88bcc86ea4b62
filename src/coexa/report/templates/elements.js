// Elements and tables. Text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const whole = (value) => value?.toLocaleString("en") ?? "";
const fixed = (digits) => (value) => value?.toFixed(digits).replace(/^-(0\.0*)$/, "$1") ?? "";
const percent = (value) => (value == null ? "" : `${Math.round(100 * value)}%`);
const probability = (value) => (value == null ? "" : value < 1e-3 ? value.toExponential(0) : value.toFixed(3));
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const naturally = new Intl.Collator("en", { numeric: true }).compare;

// A column has a title, and a key or a value(row). Optional: number (its format), cell(row), style(row).
const textColumn = (title, key, more) => ({ title, key, ...more });
const numberColumn = (title, key, number, more) => ({ title, key, number, ...more });

class Table {
  constructor(host, columns, rows, rowClass = () => null) {
    const valued = columns.map((column) => ({ value: (row) => row[column.key], ...column }));
    const used = (column) => rows.some((row) => ![null, undefined, ""].includes(column.value(row)));
    Object.assign(this, { columns: valued.filter(used), rowClass, body: html("tbody"), order: null });
    this.heads = this.columns.map((column) =>
      html("th", { scope: "col", class: column.number && "number" },
        html("button", { class: "plain", onclick: () => this.sortBy(column) }, column.title)));
    host.replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, this.heads)), this.body));
    this.show(rows);
  }

  // A column sorts one way, then the other, and then the rows return to their own order.
  sortBy(column) {
    const first = column.number && !column.rising ? -1 : 1;
    const now = this.order?.column === column ? this.order.sign : 0;
    this.order = now === -first ? null : { column, sign: now ? -first : first };
    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    const direction = this.order?.sign > 0 ? "ascending" : "descending";
    if (this.order) this.heads[this.columns.indexOf(column)].setAttribute("aria-sort", direction);
    this.show(this.rows);
  }

  show(rows) {
    this.rows = rows;
    const lines = (this.order ? this.sorted(rows) : rows).map((row) =>
      html("tr", { class: this.rowClass(row) }, this.columns.map((column) => this.cell(column, row))));
    this.body.replaceChildren();
    filled(this.body, {}, lines);
  }

  sorted(rows) {
    const { column, sign } = this.order;
    const blank = (row) => column.value(row) == null || column.value(row) === "";
    const compare = column.number ? (a, b) => a - b : naturally;
    const present = rows.filter((row) => !blank(row));
    return present.sort((a, b) => sign * compare(column.value(a), column.value(b))).concat(rows.filter(blank));
  }

  cell(column, row) {
    const content = column.cell ? column.cell(row) : (column.number ?? ((text) => text))(column.value(row));
    return html("td", { class: column.number ? "number" : column.class, style: column.style?.(row) }, content);
  }
}

function table(columns, rows, rowClass) {
  const host = html("div", { class: "scroll short" });
  new Table(host, columns, rows, rowClass);
  return host;
}

function offer(name, content) {
  const link = html("a", { href: URL.createObjectURL(new Blob([content])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
