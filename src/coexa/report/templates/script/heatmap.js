// Pictures with a column for each sample: a module's heatmap, and the tree of the samples.

const MOST_NAMED_SAMPLES = 150,
  MOST_NAMED_GENES = 40,
  MOST_ROWS = 600,
  BAR = 14;
const Z_SHADES = range(256).map((level) => along(data.blueToRed, level / 255));

const sortedSamples = (...traits) =>
  everySample.toSorted(
    (a, b) =>
      traits
        .filter(Boolean)
        .map(({ values }) => (values[a] ?? Infinity) - (values[b] ?? Infinity))
        .find(Boolean) ?? 0,
  );

// The width of a sample's column: what there is room for, but enough for its name.
const columnWidth = (room) => Math.max(room / sampleCount, sampleCount <= MOST_NAMED_SAMPLES ? 8 : 0);

function sampleNames(order, left, step) {
  if (step < 8)
    return {
      width: left,
      height: 22,
      marks: label(counted(sampleCount, data.sampleNoun), left + (step * sampleCount) / 2, 12),
    };
  const names = order.map((sample) => shortened(data.samples[sample], 24)),
    size = Math.min(11, step + 0.5);
  return {
    width: left + step * sampleCount,
    height: widest(names, size) + 10,
    marks: names.map((name, place) =>
      label(name, left + step * (place + 0.5), 4, { anchor: "end", size, upright: true }),
    ),
  };
}

function traitBar(trait, order, left, step) {
  const colours = traitColours(trait);
  return {
    width: left + step * sampleCount,
    height: BAR + 2,
    marks: [
      label(fitted(trait.name, left - 6), left - 5, BAR / 2, { anchor: "end" }),
      svg(
        "g",
        { "shape-rendering": "crispEdges" },
        order.map((sample, place) =>
          svg(
            "rect",
            { x: left + step * place, width: step, height: BAR, fill: colours[sample] },
            svg("title", {}, `${data.samples[sample]}: ${traitText(trait, sample)}`),
          ),
        ),
      ),
    ],
  };
}

// Rows of z-scores as a PNG, enlarged so that its cells stay sharp in any viewer.
function heatmapImage(rows, order) {
  const cells = new ImageData(order.length, rows.length),
    grey = channels(GREY);
  cells.data.fill(255);
  rows.forEach((row, y) =>
    order.forEach((sample, x) => {
      const level = Math.round(127.5 * (1 + Math.max(-1, Math.min(1, row[sample] / data.zLimit))));
      cells.data.set(Z_SHADES[level] ?? grey, 4 * (y * order.length + x));
    }),
  );
  const small = html("canvas", { width: order.length, height: rows.length });
  const large = html("canvas", {
    width: order.length * Math.ceil(1000 / order.length),
    height: rows.length * Math.ceil(500 / rows.length),
  });
  small.getContext("2d").putImageData(cells, 0, 0);
  Object.assign(large.getContext("2d"), { imageSmoothingEnabled: false }).drawImage(
    small,
    0,
    0,
    large.width,
    large.height,
  );
  return large.toDataURL();
}

// `onPoint` is told what lies under the pointer.
function heatmap(all, trait, by, width, onPoint) {
  const every = Math.ceil(all.length / MOST_ROWS),
    shown = all.filter((_, rank) => rank % every === 0);
  const bars = [by, trait].filter(Boolean),
    order = sortedSamples(...bars),
    named = shown.length <= MOST_NAMED_GENES ? shown : [];
  const left = Math.min(120, Math.max(22, 8 + widest([...named.map(geneLabel), ...bars.map(({ name }) => name)])));
  const step = columnWidth(width - left - 2),
    height = named.length ? Math.max(12 * named.length, 60) : 300,
    rows = shown.map(zScores);
  const image = svg("image", {
    x: left,
    width: step * sampleCount,
    height,
    preserveAspectRatio: "none",
    onpointermove: (event) => {
      const box = image.getBoundingClientRect(),
        within = (share, count) => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
      const row = within((event.clientY - box.top) / box.height, shown.length),
        sample = order[within((event.clientX - box.left) / box.width, sampleCount)];
      const z = rows[row][sample];
      onPoint(`${geneLabel(shown[row])} in ${data.samples[sample]}: ${z === z ? `${z.toFixed(1)} SD` : "a gap"}`);
    },
  });
  image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", heatmapImage(rows, order));
  const names = named.length
    ? named.map((gene, row) =>
        label(fitted(geneLabel(gene), left - 6), left - 5, (height * (row + 0.5)) / named.length, {
          anchor: "end",
          size: 11,
        }),
      )
    : label(`${counted(all.length, "gene")}, hubs first`, left - 11, height / 2, { upright: true });
  const scale = [-1, 0, 1].map((side) => [shade(data.blueToRed, (side + 1) / 2), String(side * data.zLimit)]);
  return stacked(
    ...bars.map((each) => traitBar(each, order, left, step)),
    { width: left + step * sampleCount, height, marks: [image, names] },
    sampleNames(order, left, step),
    flowed(
      [legend("SD from the gene's mean", scale, width), ...bars.map((each) => traitLegend(each, width))],
      width,
      30,
    ),
  );
}

function sampleTree(trait, width) {
  const { order, corners } = data.tree,
    left = 70,
    step = columnWidth(width - left - 2),
    height = 170;
  const up = numberAxis([0, ...corners.filter((_, place) => place % 2)]),
    y = (value) => height - ((height - 6) * value) / up.high;
  const path = range(corners.length / 2).map(
    (n) => `${n % 4 ? "L" : "M"}${point(left + step * corners[2 * n], y(corners[2 * n + 1]))}`,
  );
  const axis = [
    stroke(`M${left - 6} 6V${height}`),
    label("Euclidean distance", 9, height / 2, { upright: true }),
    up.ticks.map(([value, text]) => [
      stroke(`M${left - 6} ${y(value)}h-4`),
      label(text, left - 13, y(value), { anchor: "end" }),
    ]),
  ];
  return stacked(
    { width: left + step * sampleCount, height: height + 8, marks: [axis, stroke(path.join(""))] },
    trait && traitBar(trait, order, left, step),
    sampleNames(order, left, step),
    traitLegend(trait, width),
  );
}
