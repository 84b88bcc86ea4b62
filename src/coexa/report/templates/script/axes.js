// Figures that are drawn at the width that they have, and their axes and legends.

const FONT = "Helvetica, Arial, sans-serif",
  SIZE = 12,
  NARROW = 640;
const pen = html("canvas").getContext("2d");

function textWidth(text, size = SIZE) {
  pen.font = `${size}px ${FONT}`;
  return pen.measureText(text).width;
}
const widest = (texts, size) => extent([0, ...texts.map((text) => textWidth(text, size))])[1];

function fitted(text, width) {
  let length = text.length;
  while (length > 2 && textWidth(shortened(text, length)) > width) length--;
  return shortened(text, length);
}

// One line of text, whose middle is at the height y.
const label = (text, x, y, { anchor = "middle", size = SIZE, upright = false, ...more } = {}) =>
  svg(
    "text",
    {
      transform: `translate(${x} ${y})${upright ? " rotate(-90)" : ""}`,
      y: 0.35 * size,
      "text-anchor": anchor,
      "font-size": size,
      ...more,
    },
    text,
  );
const stroke = (d, colour = INK, width = 1) => svg("path", { d, fill: "none", stroke: colour, "stroke-width": width });
const point = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;
const dot = (x, y, r, fill, title) =>
  svg("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r, fill }, title && svg("title", {}, title));

// A drawing is { width, height, marks }.
const moved = (drawing, x, y) => svg("g", { transform: `translate(${x} ${y})` }, drawing.marks);

// Drawings from left to right, in as many rows as the width asks for.
function flowed(drawings, width, gap = 0) {
  let x = 0,
    y = 0,
    right = 0,
    bottom = 0;
  const marks = drawings.filter(Boolean).map((drawing) => {
    if (x && x + drawing.width > width) [x, y] = [0, bottom];
    const placed = moved(drawing, x, y);
    [right, bottom] = [Math.max(right, x + drawing.width), Math.max(bottom, y + drawing.height)];
    x += drawing.width + gap;
    return placed;
  });
  return { width: right, height: bottom, marks };
}
const stacked = (...drawings) => flowed(drawings, 0);

// A figure whose picture is draw(width). `drawFigures` draws it once it has a width.
function figure(name, draw, ...caption) {
  const picture = html("div", { class: "picture" });
  const element = html(
    "figure",
    { "data-name": name },
    picture,
    html("figcaption", {}, caption, " ", html("button", { class: "plain", "data-save": "svg" }, "SVG")),
  );
  let drawnAt = 0;
  element.update = () => {
    if (!picture.clientWidth || picture.clientWidth === drawnAt) return;
    const { width, height, marks } = draw((drawnAt = picture.clientWidth));
    replaced(
      picture,
      svg(
        "svg",
        {
          width,
          height,
          viewBox: `0 0 ${width} ${height}`,
          "font-family": FONT,
          fill: INK,
          role: "group",
          "aria-label": name,
        },
        svg("rect", { width, height, fill: "white" }),
        marks,
      ),
    );
  };
  return element;
}

// On a narrow screen, a figure that came ready-drawn gives up its modules' labels for its cells.
function fitReadyFigure(figure) {
  const picture = figure.querySelector(".picture"),
    narrow = innerWidth < NARROW;
  if (!picture.clientWidth || narrow === Boolean(figure.original)) return;
  replaced(picture, figure.original ?? picture.firstElementChild);
  figure.original = narrow ? picture.firstElementChild.cloneNode(true) : null;
  if (!narrow) return;
  const drawn = picture.firstElementChild,
    { width, height } = drawn.viewBox.baseVal;
  for (const link of drawn.querySelectorAll("a"))
    link.firstChild.textContent = new URLSearchParams(link.getAttribute("href").slice(1)).get("module");
  const left = drawn.lastElementChild.getBBox().x - 2;
  filled(
    drawn,
    { viewBox: `${left} 0 ${width - left} ${height}`, width: 1.15 * (width - left), height: 1.15 * height },
    [],
  );
}

function drawFigures() {
  const figures = document.querySelectorAll("figure");
  for (const figure of figures) figure.update ? figure.update() : fitReadyFigure(figure);
  for (const { firstElementChild: picture, classList } of figures)
    classList.toggle("wide", picture.scrollWidth > picture.clientWidth + 8);
}

// An axis is { low, high, title, ticks: [[value, text]] }. This one covers the values.
function numberAxis(values, title, most = 6) {
  let [low, high] = extent(values);
  if (high - low <= 1e-9 * Math.abs(high)) high = low + (Math.abs(low) || 1);
  [low, high] = [low - 0.05 * (high - low), high + 0.05 * (high - low)];
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = unit * [1, 2, 5, 10].find((times) => (high - low) / (unit * times) <= most),
    first = Math.ceil(low / step);
  const ticks = range(Math.floor(high / step) - first + 1).map((n) => Number(((first + n) * step).toPrecision(10)));
  return { low, high, title, ticks: ticks.map((tick) => [tick, String(tick)]) };
}

function traitAxis(trait, width) {
  const axis = numberAxis(trait.values, trait.name, Math.max(4, Math.min(6, width / 55)));
  if (trait.kind === "groups") Object.assign(axis, { low: -0.5, high: trait.levels.length - 0.5 });
  else if (!trait.levels.length || trait.positions.some((position, step) => position !== step)) return axis;
  const every = Math.ceil(trait.levels.length / (width / 13));
  return {
    ...axis,
    ticks: trait.levels.map((level, step) => [step, shortened(level, 20)]).filter((_, step) => step % every === 0),
  };
}

// Two axes around an area of this height, with marks(x, y) inside, where x and y place values.
function plot(width, height, across, up, marks, heading) {
  const left = Math.max(36, widest(up.ticks.map(([, text]) => text)) + 8) + (up.title ? 18 : 0),
    right = width - 12;
  const top = heading ? 26 : 8,
    bottom = top + height;
  const x = (value) => left + ((value - across.low) / (across.high - across.low)) * (right - left);
  const y = (value) => bottom - ((value - up.low) / (up.high - up.low)) * height;
  const longest = widest(across.ticks.map(([, text]) => text)),
    [first, second] = across.ticks;
  const upright = second && x(second[0]) - x(first[0]) < longest + 3,
    below = bottom + 8 + (upright ? longest : SIZE);
  return {
    width,
    height: below + 26,
    marks: [
      heading && svg("g", { transform: "translate(4 12)" }, heading),
      stroke(`M${left} ${top}V${bottom}H${right}`),
      across.ticks.map(([value, text]) => [
        stroke(`M${x(value)} ${bottom}v4`),
        upright ? label(text, x(value), bottom + 7, { anchor: "end", upright }) : label(text, x(value), bottom + 13),
      ]),
      up.ticks.map(([value, text]) => [
        stroke(`M${left} ${y(value)}h-4`),
        label(text, left - 7, y(value), { anchor: "end" }),
      ]),
      label(fitted(across.title, right - left), (left + right) / 2, below + 10),
      up.title && label(fitted(up.title, height + 20), 9, (top + bottom) / 2, { upright: true }),
      marks(x, y),
    ],
  };
}

// A title and [colour, text] pairs, in as many lines as the width asks for.
function legend(title, entries, width) {
  const item = (text, fill) => ({
    width: textWidth(text) + (fill ? 14 : 0),
    height: 18,
    marks: [fill && dot(5, 9, 5, fill), label(text, fill ? 14 : 0, 9, { anchor: "start" })],
  });
  return flowed(
    [item(`${shortened(title, 40)}:`), ...entries.map(([fill, text]) => item(shortened(text, 30), fill))],
    width,
    12,
  );
}

const groupLegend = (trait, width) =>
  trait &&
  legend(
    trait.name,
    trait.levels.map((level, step) => [colour(step), level]),
    width,
  );
const traitText = (trait, sample) =>
  String(trait.levels[trait.positions.indexOf(trait.values[sample])] ?? trait.values[sample] ?? "blank");

// Each sample's colour for a trait: the palette for groups, and otherwise a ramp.
function traitColours(trait) {
  const [low, high] = extent(trait.values);
  return trait.values.map((value) =>
    value == null
      ? GREY
      : trait.kind === "groups"
        ? colour(value)
        : shade(data.paleToGreen, (value - low) / (high - low)),
  );
}

function traitLegend(trait, width) {
  if (!trait || trait.kind === "groups") return trait?.canColour && groupLegend(trait, width);
  const ends = trait.levels.length
    ? [trait.levels[0], trait.levels.at(-1)]
    : extent(trait.values).map((end) => String(Number(end.toPrecision(4))));
  return legend(
    trait.name,
    ends.map((end, share) => [shade(data.paleToGreen, share), end]),
    width,
  );
}
