// The tables across modules and methods, and the downloads.

const BINS = ["small", "medium", "large"];
const methodColumn = textColumn("Method", "method", { class: "tight" });

function tabulate(id, columns, rows, rowClass) {
  if (byId(id)) new Table(byId(id), columns, rows, rowClass);
}

function barColumn(title, key, format, rows) {
  const longest = Math.max(1e-9, ...rows.map((row) => row[key] ?? 0));
  const cell = (row) => html("span", { class: "bar", style: `--share: ${percent(Math.max(0, row[key] ?? 0) / longest)}` }, format(row[key]));
  return numberColumn(title, key, format, { cell });
}

function shadedGrid(id, first, titles, rows, column) {
  byId(id).classList.add("grid", ...(titles.length > 8 ? ["wide"] : []));
  tabulate(id, [first, ...titles.map((title, place) => ({ title, ...column(place) }))], rows);
}

if (data.traitGrid) {
  const name = ({ module }) => [moduleLink(moduleNamed.get(module)), " ", shortened(moduleNamed.get(module).best_term_name, 30)];
  shadedGrid("trait-grid", textColumn("Module", "module", { cell: name, class: "tight" }), data.traitGrid.traits, data.traitGrid.rows, (place) => ({
    value: (row) => row.effect[place],
    number: fixed(2),
    style: (row) => shaded(row.effect[place]),
    cell: (row) => html(row.fdr[place] <= data.significant ? "strong" : "span",
      { title: `FDR ${probability(row.fdr[place])}` }, fixed(2)(row.effect[place])),
  }));
}

if (data.variation.length) {
  const greatest = Math.max(1e-9, ...data.variation.flatMap((row) => row.cells));
  shadedGrid("variation", methodColumn, data.variation.map((row) => row.method), data.variation, (place) => ({
    value: (row) => row.cells[place], number: fixed(1), style: (row) => shaded(row.cells[place] && -row.cells[place] / greatest),
  }));
}

const settingNamed = new Map(data.leaderboard.map((row) => [row.run, row]));
const ofBest = (key) => ({ value: (row) => settingNamed.get(row.best_run)?.[key] });

tabulate("ranking", [
  methodColumn,
  barColumn("Held-out recovery", "held_out_recovery", fixed(1), data.ranking),
  barColumn("Held-out coherence", "held_out_coherence", fixed(2), data.ranking),
  numberColumn("Mean r", "coherence_of_assigned", fixed(2)),
  numberColumn("Random", data.rankedBy?.replace("held_out", "random"), fixed(2)),
  textColumn("Best run", null, { class: "tight", value: (row) => row.best_run ?? data.leaderboard.find(({ method }) => method === row.method).status }),
  numberColumn("Modules", null, whole, ofBest("modules")),
  numberColumn("Median size", null, fixed(0), ofBest("median_size")),
  numberColumn("Genes assigned", null, percent, ofBest("assigned")),
  ...BINS.map((bin) => numberColumn(`BAT5 ${bin}`, `bat5_${bin}`, fixed(2))),
  numberColumn("Complete", "complete", whole, { cell: (row) => `${row.complete} of ${row.settings}` }),
], data.ranking, (row) => (row.method === data.featured ? "chosen" : row.complete ? null : "faint"));

tabulate("leaderboard", [
  textColumn("Run", "run", { class: "tight" }), textColumn("Parameters", "parameters"), textColumn("Status", "status"),
  numberColumn("Seconds", "seconds", fixed(2)), numberColumn("Modules", "modules", whole),
  numberColumn("Median size", "median_size", fixed(0)), numberColumn("Genes assigned", "assigned", percent),
  numberColumn("Recovery", "recovery", fixed(1)), numberColumn("Coherence", "held_out_coherence", fixed(2)),
  ...BINS.map((bin) => numberColumn(`AT5 ${bin}`, `at5_${bin}`, fixed(2))), textColumn("Note", "note"),
], data.leaderboard, (row) => (row.status === "complete" ? null : "unfinished"));

const yesOrNo = (key) => ({ value: (row) => (row[key] == null ? null : row[key] ? "yes" : "no") });
tabulate("overview", [
  methodColumn, textColumn("Type", "family"), textColumn("Overlap", null, yesOrNo("overlaps")),
  textColumn("Leaves genes out", null, yesOrNo("leaves_out")), textColumn("Parameters set", "varied"),
  numberColumn("Fewest modules", "fewest_modules", whole), numberColumn("Most", "most_modules", whole),
  textColumn("What it finds", "summary"), textColumn("Source", "citation"),
], data.ranking);

tabulate("winners", [
  methodColumn,
  numberColumn("Mean quartile", "mean_quartile", fixed(2), { rising: true }), numberColumn("Prominent", "prominent", fixed(2)),
  ...BINS.flatMap((bin) => {
    const winner = (row) => settingNamed.get(row[`run_${bin}`]);
    return [
      numberColumn(`BAT5 ${bin}`, `bat5_${bin}`, fixed(3)), numberColumn("Random", `random_bat5_${bin}`, fixed(2)),
      numberColumn("Quartile", `quartile_${bin}`, whole, { rising: true }),
      textColumn("Setting", null, { value: (row) => winner(row)?.parameters }),
      numberColumn("Seconds", null, fixed(2), { value: (row) => winner(row)?.seconds }),
    ];
  }),
], data.ranking);

tabulate("categories", [
  textColumn("Run", "run"), textColumn("Module", "module"), numberColumn("Genes", "module_size", whole), textColumn("Category", "name"),
  numberColumn("Its genes", "term_size", whole), numberColumn("In both", "overlap", whole), fdrColumn("p", "p"),
], data.categories);

const unpacked = (text) => new Response(new Blob([decoded(text)]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
for (const [name, text] of Object.entries(data.downloads)) {
  const file = `${name}.tsv`;
  byId("downloads").append(text ? html("button", { onclick: async () => offer(file, await unpacked(text)) }, file) : html("a", { href: file }, file));
}
