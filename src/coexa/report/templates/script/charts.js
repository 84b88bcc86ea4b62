// Profiles, scatter plots, networks and embeddings.

const SAMPLE_NUMBER = {
  name: `${data.sampleNoun}, in the input's order`,
  kind: "measurement",
  values: everySample.map((sample) => sample + 1),
  levels: [],
};
const MOST_JITTERED = 400;

const moduleHeading = (module, width) =>
  svg(
    "a",
    { href: address({ module: module.module }) },
    label(fitted(moduleTitle(module), width - 12), 0, 0, { anchor: "start", fill: LINK }),
  );

// The mean and its standard error at each of a trait's positions. A subject's repeats count once.
function groupMeans(values, trait, samples) {
  const steps = grouped(samples, (sample) => trait.values[sample]);
  return trait.positions
    .filter((position) => steps.has(position))
    .map((position) => {
      const units = [...grouped(steps.get(position), (sample) => data.subjects[sample]).values()].map((own) =>
        mean(own.map((sample) => values[sample])),
      );
      const centre = mean(units),
        error = Math.sqrt(mean(units.map((unit) => (unit - centre) ** 2)) / (units.length - 1));
      return { position, centre, error: error || 0, count: units.length };
    });
}

// An eigengene along a trait, with a colour for each group of `by`.
function profile(module, trait, by, { width, height, heading, among = everySample, title = "Eigengene", scale }) {
  trait ??= SAMPLE_NUMBER;
  const values = module.eigengene,
    known = among.filter((sample) => trait.values[sample] != null);
  const groups = (by?.positions ?? [null]).map((position) => {
    const samples = by ? known.filter((sample) => by.values[sample] === position) : known;
    return { samples, means: trait.kind === "measurement" ? [] : groupMeans(values, trait, samples) };
  });
  const showsSamples = trait.kind === "measurement" || (trait.kind === "groups" && known.length <= MOST_JITTERED);
  const heights = groups.flatMap(({ samples, means }) => [
    ...(showsSamples ? samples.map((sample) => values[sample]) : []),
    ...means.flatMap(({ centre, error }) => [centre - error, centre + error]),
  ]);
  const marks = (x, y) =>
    groups.map(({ samples, means }, place) => {
      const ink = colour(place),
        spread = trait.kind === "groups" ? 0.7 / groups.length : 0,
        shift = spread * (place - (groups.length - 1) / 2);
      const jitter = (sample) => 0.7 * spread * (((sample * 0.618) % 1) - 0.5);
      return [
        showsSamples &&
          svg(
            "g",
            { opacity: means.length ? 0.35 : 0.8 },
            samples.map((sample) =>
              dot(
                x(trait.values[sample] + shift + jitter(sample)),
                y(values[sample]),
                height < 150 ? 1.8 : 3,
                ink,
                height >= 150 && data.samples[sample],
              ),
            ),
          ),
        trait.kind === "series" &&
          means.length > 0 &&
          stroke(`M${means.map(({ position, centre }) => point(x(position), y(centre))).join("L")}`, ink, 1.6),
        means.map(({ position, centre, error, count }) => [
          stroke(`M${point(x(position + shift), y(centre - error))}V${y(centre + error)}`, ink, 1.5),
          dot(
            x(position + shift),
            y(centre),
            height < 150 ? 2.6 : 3.6,
            ink,
            `${centre.toFixed(3)}${count > 1 ? ` ± ${error.toFixed(3)}` : ""} (n = ${count})`,
          ),
        ]),
      ];
    });
  return plot(
    width,
    height,
    traitAxis(trait, width - 60),
    numberAxis(scale ?? heights, title, height < 150 ? 4 : 6),
    marks,
    heading,
  );
}

function profileCaption(trait) {
  if (!trait?.levels.length) return `Each point is a ${data.sampleNoun}.`;
  const repeated = new Set(data.subjects).size < sampleCount ? " A subject's repeated measures count once." : "";
  return `Mean ± standard error; a mean of one has no bar.${repeated}`;
}

// Points as { x, y, fill, title, text }, where a text is written beside its point.
function scatter(points, across, up, width, height) {
  const axis = (key, title) =>
    numberAxis(
      points.map((each) => each[key]),
      title,
    );
  return plot(width, height, axis("x", across), axis("y", up), (x, y) => [
    svg(
      "g",
      { opacity: 0.8 },
      points.map((each) =>
        dot(x(each.x), y(each.y), points.length > 300 ? 2.4 : 4, each.fill ?? colour(0), each.title),
      ),
    ),
    points.map(
      (each) =>
        each.text &&
        label(each.text, x(each.x), y(each.y) - 11, {
          size: 11,
          anchor: x(each.x) > 0.8 * width ? "end" : x(each.x) < 0.3 * width ? "start" : "middle",
        }),
    ),
  ]);
}

// The top hub in the middle of the others, each joined to those that it follows best.
function hubNetwork(hubs, width) {
  const radius = Math.min(130, width / 2 - 14 - Math.min(100, widest(hubs.map(geneLabel)))),
    middle = radius + 28;
  const places = new Map(
    hubs.map((gene, rank) => {
      const angle = (2 * Math.PI * (rank - 1)) / (hubs.length - 1);
      return [
        gene.gene,
        rank ? [width / 2 + radius * Math.sin(angle), middle - radius * Math.cos(angle)] : [width / 2, middle],
      ];
    }),
  );
  const edges = hubs.map((gene) =>
    closestGenes(gene, hubs)
      .slice(0, data.edgesPerHub)
      .map(({ gene: other, r }) =>
        filled(
          stroke(
            `M${point(...places.get(gene.gene))}L${point(...places.get(other))}`,
            r < 0 ? colour(5) : GREY,
            0.5 + 2.5 * r ** 4,
          ),
          {},
          [svg("title", {}, `r = ${r.toFixed(2)}`)],
        ),
      ),
  );
  const nodes = hubs.map((gene, rank) => {
    const [x, y] = places.get(gene.gene),
      side = Math.abs(x - width / 2) < 5 ? 0 : Math.sign(x - width / 2);
    const lift = rank ? (14 * (y - middle)) / radius : 20;
    return svg(
      "a",
      { href: address({ gene: gene.gene }) },
      dot(x, y, rank ? 6 : 9, colour(rank ? 0 : 1)),
      label(fitted(geneLabel(gene), 100), x + 10 * side, y + lift, {
        anchor: ["end", "middle", "start"][side + 1],
        stroke: "white",
        "stroke-width": 3,
        "paint-order": "stroke",
      }),
    );
  });
  return { width, height: 2 * middle, marks: [edges, nodes] };
}

const cellScores = once(() => decoded(data.cells.scores));

// The cells on their embedding. Those of one ink(cell) are one path, and later inks lie on top.
function embedding(ink, inks, side, heading) {
  const [across, up] = data.cells.places,
    scale = (side - 26) / 999,
    cells = grouped(range(across.length), ink);
  const paths = inks.map(
    (fill, index) =>
      cells.has(index) &&
      filled(
        stroke(
          cells
            .get(index)
            .map((cell) => `M${point(9 + scale * across[cell], side + 3 - scale * up[cell])}h0`)
            .join(""),
          fill,
          side / 110,
        ),
        { "stroke-linecap": "round" },
        [],
      ),
  );
  const frame = stroke(`M3 23h${side - 14}v${side - 14}H3z`, GREY, 0.5);
  return {
    width: side,
    height: side + 16,
    marks: [heading && svg("g", { transform: "translate(4 12)" }, heading), frame, paths],
  };
}

function scoresOnEmbedding(module, side) {
  const start = data.cells.modules.indexOf(module.module) * data.cells.places[0].length;
  return embedding(
    (cell) => cellScores()[start + cell] >> 4,
    range(16).map((step) => shade(data.paleToGreen, step / 15)),
    side,
    moduleHeading(module, side),
  );
}
const isOnEmbedding = (module) => Boolean(data.cells?.modules.includes(module.module));
