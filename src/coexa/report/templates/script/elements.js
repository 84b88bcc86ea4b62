// Elements, numbers and colours. Text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const help = (...content) => html("p", { class: "help" }, content);

function replaced(host, ...content) {
  host?.replaceChildren();
  return host && filled(host, {}, content);
}

// A labelled menu of [value, text] pairs.
function menu(label, options, value, onchange) {
  const select = html(
    "select",
    { onchange: () => onchange(select.value) },
    options.map(([key, text]) => html("option", { value: key }, text)),
  );
  select.value = value;
  return html("label", {}, `${label} `, select);
}

// An address within the page, such as #module=M1&trait=dose.
const address = (parts) => `#${new URLSearchParams(parts)}`;
const remember = (parts) => history.replaceState(history.state, "", address(parts));

const whole = (value) => value?.toLocaleString("en") ?? "";
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const fixed = (digits) => (value) => value?.toFixed(digits).replace(/^-(0\.0*)$/, "$1") ?? "";
const percent = (value) => (value == null ? "" : `${Math.round(100 * value)}%`);
const seconds = (value) => (value == null ? "" : value < 0.01 ? "< 0.01" : value.toFixed(2));
const probability = (value) =>
  value == null ? "" : value === 0 ? "< 1e-300" : value < 1e-3 ? value.toExponential(0) : value.toFixed(3);
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const joined = (items) => items.flatMap((item, place) => (place ? [", ", item] : [item]));
const naturally = new Intl.Collator("en", { numeric: true }).compare;

const range = (count) => Array.from({ length: count }, (_, index) => index);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function extent(values) {
  const known = values.filter(Number.isFinite);
  return known.length ? [known.reduce((a, b) => Math.min(a, b)), known.reduce((a, b) => Math.max(a, b))] : [0, 1];
}

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) groups.get(key(item))?.push(item) ?? groups.set(key(item), [item]);
  return groups;
}

function once(compute) {
  let value;
  return () => (value ??= compute());
}

const INK = "#1c2430",
  GREY = "#bbbbbb",
  LINK = "#0065a0";
const colour = (index) => data.palette[index % data.palette.length];
const channels = (text) => [1, 3, 5].map((start) => parseInt(text.slice(start, start + 2), 16));

// The red, green and blue at a share, from 0 to 1, of the way along a ramp of colours.
function along(ramp, share) {
  const place = Math.max(0, Math.min(0.99999, share)) * (ramp.length - 1),
    low = Math.floor(place);
  const to = channels(ramp[low + 1]);
  return channels(ramp[low]).map((from, i) => Math.round(from + (place - low) * (to[i] - from)));
}
const shade = (ramp, share) => `rgb(${along(ramp, share)})`;
