// A module's three pictures.

const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933"];
const BLUE_TO_RED = [[5, 48, 97], [67, 147, 195], [247, 247, 247], [214, 96, 77], [103, 0, 31]];
const GAP = 255;
const profiles = decoded(data.profiles);

// The colour of a value from -1 to 1, as red, green and blue.
function diverging(value) {
  const place = Math.min(3.9999, 2 * (value + 1)), low = Math.floor(place);
  return BLUE_TO_RED[low].map((from, i) => Math.round(from + (place - low) * (BLUE_TO_RED[low + 1][i] - from)));
}
const SHADES = Array.from({ length: 256 }, (_, level) => (level === GAP ? [187, 187, 187] : diverging(level / 127 - 1)));
const shaded = (value) =>
  value == null ? null : `background: rgb(${diverging(value)}); color: ${Math.abs(value) > 0.55 ? "white" : "inherit"}`;

function linear(values, from, to) {
  const low = Math.min(...values), high = Math.max(...values);
  return Object.assign((value) => from + ((value - low) / (high - low || 1)) * (to - from), { low, high });
}

const traitText = (trait, sample) => trait.levels?.[trait.values[sample]] ?? trait.values[sample] ?? "blank";

function traitStrip(trait, order) {
  const canvas = html("canvas", { width: order.length, height: 1, style: "height: 12px" });
  const pen = canvas.getContext("2d"), lightness = linear(trait.values.filter((v) => v != null), 92, 20);
  order.forEach((sample, x) => {
    const value = trait.values[sample];
    pen.fillStyle = value == null ? "white" : trait.levels ? PALETTE[value % PALETTE.length] : `hsl(160 60% ${lightness(value)}%)`;
    pen.fillRect(x, 0, 1, 1);
  });
  return [html("div", { class: "labels" }, trait.name), canvas];
}

function heatmap(module, trait) {
  const { rows } = module, width = data.samples.length, order = [...data.samples.keys()];
  if (!rows.length) return html("p", { class: "help" }, "None of its genes was analysed.");
  if (trait) order.sort((a, b) => (trait.values[a] ?? Infinity) - (trait.values[b] ?? Infinity) || 0);
  const picture = new ImageData(width, rows.length);
  rows.forEach((row, y) => order.forEach((sample, x) =>
    picture.data.set([...SHADES[profiles[row * width + sample]], 255], 4 * (y * width + x))));
  const shown = rows.length < module.size ? `The first ${rows.length} of ${whole(module.size)} genes` : "Genes";
  const legend = `${shown}, hubs first. Red is above the gene's mean, blue below; grey is a gap.`;
  const pointer = html("p", { class: "help pointer" }, legend);
  const canvas = html("canvas", {
    width, height: rows.length, role: "img", "aria-label": `Heatmap of ${module.module}`,
    style: `height: ${Math.min(300, 22 * rows.length)}px`,
    onmouseleave: () => (pointer.textContent = legend),
    onmousemove: (event) => {
      const within = (offset, length, count) => Math.max(0, Math.min(count - 1, Math.floor((offset / length) * count)));
      const gene = module.genes[within(event.offsetY, canvas.clientHeight, rows.length)];
      const sample = order[within(event.offsetX, canvas.clientWidth, width)];
      pointer.textContent = `${geneLabel(gene)} in ${data.samples[sample]}${trait ? ` (${traitText(trait, sample)})` : ""}`;
    },
  });
  canvas.getContext("2d").putImageData(picture, 0, 0);
  const named = rows.length <= 28 ? module.genes.slice(0, rows.length) : [];
  const labels = html("div", { class: "labels" }, named.map((gene) => html("span", {}, geneLabel(gene))));
  return html("div", {}, html("div", { class: "heat" }, trait && traitStrip(trait, order), labels, canvas), pointer);
}

function eigengeneChart(module, trait) {
  const slanted = trait?.levels?.length > 4;
  const [left, right, top, bottom] = [50, 510, 10, slanted ? 230 : 275];
  const y = linear([0, ...module.eigengene], bottom - 6, top + 6);
  const samples = [...data.samples.keys()].filter((sample) => !trait || trait.values[sample] != null);
  const value = (sample) => (trait ? trait.values[sample] : sample + 1);
  const x = linear(trait?.levels ? [-0.5, trait.levels.length - 0.5] : samples.map(value), left + 8, right - 8);
  const label = (text, at, anchor = "middle") => svg("text", { ...at, "text-anchor": anchor }, text);
  const ticks = trait?.levels?.map((level, code) => [code, level]) ?? [x.low, x.high].map((end) => [end, end]);
  const marks = samples.map((sample) => {
    const height = y(module.eigengene[sample]), name = svg("title", {}, data.samples[sample]);
    const jitter = trait?.levels ? 0.5 * ((sample * 0.618) % 1) - 0.25 : 0, at = x(value(sample) + jitter);
    const colour = PALETTE[trait?.levels ? value(sample) % PALETTE.length : 0];
    const thickness = Math.min(14, (0.8 * (right - left)) / samples.length);
    return trait
      ? svg("circle", { cx: at, cy: height, r: 3.5, fill: colour, opacity: 0.75 }, name)
      : svg("line", { x1: at, x2: at, y1: y(0), y2: height, stroke: colour, "stroke-width": thickness }, name);
  });
  return svg("svg", { viewBox: "0 0 520 315", role: "img", "aria-label": `Eigengene of ${module.module}` },
    svg("path", { d: `M${left} ${top}V${bottom}H${right}`, fill: "none", stroke: "#566170" }),
    svg("path", { d: `M${left} ${y(0)}H${right}`, stroke: "#dde2e8" }),
    [y.low, y.high].map((end) => label(end.toFixed(2), { x: left - 5, y: y(end) + 4 }, "end")),
    ticks.map(([at, text]) => label(shortened(String(text), 16),
      { transform: `translate(${x(at)} ${bottom + 14}) rotate(${slanted ? -45 : 0})` }, slanted ? "end" : "middle")),
    label(trait?.name ?? "Sample", { x: (left + right) / 2, y: 310 }),
    label("Eigengene", { transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)` }),
    marks);
}

function hubNetwork(module) {
  const count = Math.max(0, ...module.network.map(([, second]) => second + 1));
  const place = (hub) => {
    const angle = (2 * Math.PI * (hub - 1)) / (count - 1);
    return hub ? [260 + 165 * Math.sin(angle), 150 - 120 * Math.cos(angle)] : [260, 150];
  };
  const links = module.network.map(([first, second, r]) =>
    svg("path", { d: `M${place(first)}L${place(second)}`, stroke: r < 0 ? PALETTE[5] : "#9aa7b5", "stroke-width": 0.5 + 3 * r ** 4 },
      svg("title", {}, `r = ${r}`)));
  const nodes = module.genes.slice(0, count).map((gene, hub) => {
    const [x, y] = place(hub), side = Math.sign(Math.round(x - 260));
    const at = side ? { x: x + 12 * side, y: y + 4 } : { x, y: y + (y < 150 ? -13 : 25) };
    return [
      svg("circle", { cx: x, cy: y, r: hub ? 8 : 11, fill: PALETTE[hub ? 0 : 1] }),
      svg("text", { ...at, "text-anchor": ["end", "middle", "start"][side + 1], stroke: "white", "stroke-width": 3, "paint-order": "stroke" },
        shortened(geneLabel(gene), 18)),
    ];
  });
  return svg("svg", { viewBox: "-30 0 580 305", role: "img", "aria-label": `Hubs of ${module.module}` }, links, nodes);
}
