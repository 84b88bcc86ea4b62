// One module's page.

const CHILDREN_SHOWN = 8;
const panel = (title, ...content) => html("div", {}, html("h3", {}, title), content);

function termPanel(terms) {
  const folded = grouped(terms, (term) => term.folded_into),
    host = html("div");
  const symbols = (term) =>
    term.genes
      .split(",")
      .map((id) => (geneNamed.has(id) ? geneLabel(geneNamed.get(id)) : id))
      .join(", ");
  const columns = [
    textColumn("Term", "name", {
      class: "wordy",
      cell: (term) => html("span", { title: term.term }, term.name || term.term),
    }),
    numberColumn("Genes", "overlap", whole, {
      cell: (term) => html("span", { title: symbols(term) }, `${term.overlap} of ${whole(term.term_size)}`),
    }),
    fdrColumn(),
    textColumn("Source", "source"),
  ];
  const show = (rows) =>
    replaced(host, table(columns, rows, { first: 10, noun: "term", rowClass: faintUnlessSignificant }));
  const leading = folded.get("") ?? [],
    box = html("input", { type: "checkbox", onchange: () => show(box.checked ? terms : leading) });
  return panel(
    "Terms",
    show(leading),
    help(
      "Grey terms are not significant. ",
      terms.length > leading.length &&
        html(
          "label",
          {},
          box,
          ` Show ${counted(terms.length - leading.length, "more term")} with mostly the same genes`,
        ),
    ),
  );
}

const testColumns = [
  textColumn("Trait", "trait"),
  textColumn("Direction", null, { value: direction }),
  numberColumn("Effect", "effect", fixed(2), {
    about: "r for a correlation, and otherwise η, the root of the share of variance explained.",
  }),
  fdrColumn(),
  textColumn("Test", "test"),
];
const contrastColumns = [
  textColumn("Trait", "trait"),
  textColumn("Level", "level"),
  textColumn("Against", "reference"),
  numberColumn("Difference", "difference", fixed(2), { about: "in standard deviations of the eigengene." }),
  fdrColumn(),
];
const dataSetColumns = [
  textColumn("Data set", "dataset"),
  numberColumn("Coherence", "coherence", fixed(2), { about: "how well its genes correlate there." }),
  fdrColumn("p", "p"),
  textColumn("Holds", "holds", { cell: (row) => (row.holds.toLowerCase() === "true" ? "yes" : "no") }),
  fdrColumn("Difference FDR", "fdr_difference", { about: "whether its coherence differs between the data sets." }),
];
const preservationColumns = [
  textColumn("Data set", "dataset"),
  numberColumn("Shared genes", "shared_genes", whole),
  numberColumn("Zsummary", "z_summary", fixed(1), {
    about: "under 2 is no evidence of preservation, and over 10 is strong.",
  }),
  numberColumn("Median rank", "median_rank", fixed(0), {
    rising: true,
    about: "1 is the best preserved, whatever its size.",
  }),
  textColumn("Verdict", "verdict"),
];

function genePanel(module, rows) {
  const ranked = rows.map((row, place) => ({ ...row, rank: place + 1 })),
    link = (row, text) => geneLink(geneNamed.get(row.gene), text);
  const lines = (names) => `${[...new Set(names)].join("\n")}\n`;
  const file = () =>
    asTsv([["gene", "symbol", "membership"], ...rows.map((row) => [row.gene, row.symbol, row.membership])]);
  return panel(
    "Genes",
    html(
      "div",
      { class: "controls" },
      rows.some((row) => row.symbol) && copyButton("copy-symbols", "Copy symbols", () => lines(rows.map(geneLabel))),
      copyButton("copy-ids", "Copy ids", () => lines(rows.map((row) => row.gene))),
      html("button", { id: "save-genes", onclick: () => offer(`${module.module}.tsv`, file()) }, "Download the list"),
    ),
    table(
      [
        numberColumn("Rank", "rank", whole, { rising: true }),
        textColumn("Gene", "gene", { cell: (row) => link(row, row.gene) }),
        textColumn("Symbol", "symbol"),
        numberColumn("Membership", "membership", fixed(2)),
      ],
      ranked,
      { first: 10, noun: "gene" },
    ),
  );
}

function moduleFacts(module) {
  const links = (others) => joined(others.map((other) => labelledLink(other.module)));
  return [
    html(
      "p",
      {},
      `${counted(module.size, "gene")}.`,
      module.variance_explained != null &&
        ` The eigengene explains ${percent(module.variance_explained)} of their variance.`,
      module.evidence && ` The evidence is ${module.evidence === "response" ? "a shared response" : module.evidence}`,
      module.evidence && `${module.fdr == null ? "" : ` (FDR ${probability(module.fdr)})`}.`,
      module.stability != null && ` Its stability is ${module.stability.toFixed(2)}.`,
    ),
    module.flags && html("p", { class: "caution" }, `Take care: ${module.flags}.`),
    module.parent && help("Inside ", links(ancestors(module)), "."),
    module.children.length > 0 &&
      html(
        "details",
        { open: module.children.length <= CHILDREN_SHOWN },
        html("summary", {}, `Holds ${counted(module.children.length, "finer module")}`),
        help(links(module.children)),
      ),
  ];
}

// `wanted` has the address's trait and colouring, if it names them.
async function modulePage(module, wanted) {
  const ofModule = [members, enrichment, contrasts, inDataSets, dataSetTests, preserved].map(
    async (read) => (await read()).get(module.module) ?? [],
  );
  const [effects, rows, terms, levels, dataSets, ownTests, preservation] = await Promise.all([
    geneTraits(),
    ...ofModule,
  ]);
  const all = rows.map((row) => geneNamed.get(row.gene)),
    hubs = all.filter(hasProfile).slice(0, data.hubs);
  const trait = wanted.get("trait") ?? module.trait,
    by = wanted.get("by") ?? colouringOf.get(trait) ?? "";
  const listed = (title, columns, rows, noun, rowClass) =>
    rows.length > 0 && panel(title, table(columns, rows, { first: 10, noun, rowClass }));
  return [
    help(html("a", { href: "#modules" }, "← All modules")),
    html("h1", { tabindex: -1 }, [module.module, module.label].filter(Boolean).join(" · ")),
    moduleFacts(module),
    arranged(
      trait,
      by,
      (...traits) => moduleFigures(module, all, ...traits, effects),
      (trait, by) => remember({ module: module.module, trait, by }),
    ),
    html(
      "div",
      { class: "columns" },
      genePanel(module, rows),
      hubs.length > 2 &&
        panel(
          "Hub network",
          figure(
            fileName(module.module, "hubs"),
            (width) => hubNetwork(hubs, width),
            `The top hub is in the middle. Each hub is joined to the ${data.edgesPerHub} others that it follows best.`,
          ),
        ),
      terms.length > 0 && termPanel(terms),
      listed("Traits", testColumns, module.tests, "test", faintUnlessSignificant),
      listed("Each level against its reference", contrastColumns, levels, "contrast", faintUnlessSignificant),
      listed("In each data set", dataSetColumns, dataSets, "data set"),
      listed(
        "Traits in each data set",
        [dataSetColumns[0], ...testColumns],
        ownTests.toSorted((a, b) => a.p - b.p),
        "test",
        faintUnlessSignificant,
      ),
      listed("Preservation", preservationColumns, preservation, "data set"),
    ),
  ];
}
