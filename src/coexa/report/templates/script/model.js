// The genes, modules and traits, from the tables.

const [modules, genes, [, eigengenes], tests] = await Promise.all([
  readTable("summary"),
  readTable("genes"),
  readCells("eigengenes"),
  readTable("traits"),
]);
const moduleNamed = new Map(modules.map((module) => [module.module, module]));
const geneNamed = new Map(genes.map((gene) => [gene.gene, gene]));
const traitNamed = new Map(data.traits.map((trait) => [trait.name, trait]));
const sampleCount = data.samples.length,
  everySample = range(sampleCount);

modules.forEach((module, row) =>
  Object.assign(module, {
    eigengene: eigengenes[row].slice(1),
    trait: data.naturalTraits[row] ?? "",
    children: [],
    tests: [],
  }),
);
for (const module of modules) moduleNamed.get(module.parent)?.children.push(module);
for (const test of tests.toSorted((a, b) => a.p - b.p)) moduleNamed.get(test.module).tests.push(test);
const mainModules = modules.filter((module) => !module.parent);

// The larger tables are read when they are first needed, each by its module or trait.
const byColumn = (name, key, most) => once(async () => grouped(await readTable(name, most), (row) => row[key]));
const members = byColumn(
  "modules",
  "module",
  modules.reduce((sum, module) => sum + module.size, 0),
);
const enrichment = byColumn("enrichment", "module"),
  contrasts = byColumn("contrasts", "module");
const inDataSets = byColumn("datasets", "module"),
  preserved = byColumn("preservation", "module");
const dataSetTests = byColumn("dataset_traits", "module"),
  geneTraits = byColumn("gene_traits", "trait");

const passes = (row) => row.fdr != null && row.fdr <= data.significant;
const faintUnlessSignificant = (row) => (passes(row) ? null : "faint");
const ancestors = (module) =>
  module.parent ? [...ancestors(moduleNamed.get(module.parent)), moduleNamed.get(module.parent)] : [];
const geneLabel = (gene) => gene.symbol || gene.gene;
const moduleTitle = (module) => `${module.module} ${module.label}`.trim();
const moduleLink = (name) => (moduleNamed.has(name) ? html("a", { href: address({ module: name }) }, name) : name);
const labelledLink = (name) => [moduleLink(name), ` ${shortened(moduleNamed.get(name)?.label ?? "", 40)}`.trimEnd()];
const geneLink = (gene, text = geneLabel(gene)) => html("a", { href: address({ gene: gene.gene }) }, text);
const moduleColumn = (title = "Module", key = "module") =>
  textColumn(title, key, { cell: (row) => labelledLink(row[key]) });

// Results of format 1 give a direction only by the sign, or by the highest group.
const direction = (test) =>
  test.direction ?? (test.highest ? `highest in ${test.highest}` : test.effect > 0 ? "rises" : "falls");

// Profiles are stored as one byte a value, over each gene's own range.
const GAP = 255,
  profileBytes = once(() => decoded(data.profiles));
data.profiled.forEach((position, row) => (genes[position].row = row));
const hasProfile = (gene) => gene.row != null;

// In standard deviations from the mean; NaN is a gap.
function standardised(values) {
  let count = 0,
    sum = 0,
    squares = 0;
  for (const value of values) if (value === value) (count++, (sum += value), (squares += value * value));
  const centre = sum / count,
    spread = Math.sqrt(squares / count - centre * centre) || 1;
  return values.map((value) => (value - centre) / spread);
}

function zScores(gene) {
  const bytes = profileBytes(),
    values = new Float64Array(sampleCount);
  for (let i = 0, start = gene.row * sampleCount; i < sampleCount; i++)
    values[i] = bytes[start + i] === GAP ? NaN : bytes[start + i];
  return standardised(values);
}

// Pearson's, over the samples that both have.
function correlation(first, second) {
  let n = 0,
    x = 0,
    y = 0,
    xx = 0,
    yy = 0,
    xy = 0;
  for (let i = 0; i < first.length; i++) {
    const a = first[i],
      b = second[i];
    if (a === a && b === b) (n++, (x += a), (y += b), (xx += a * a), (yy += b * b), (xy += a * b));
  }
  const enough = n >= Math.min(6, sampleCount - 1);
  return (enough && (n * xy - x * y) / Math.sqrt((n * xx - x * x) * (n * yy - y * y))) || 0;
}

// The others that have a profile, with their correlation r to a gene, the closest first.
function closestGenes(gene, others) {
  const profile = zScores(gene),
    strength = data.signed ? (r) => r : Math.abs;
  return others
    .filter((other) => other !== gene && hasProfile(other))
    .map((other) => ({ ...other, r: correlation(profile, zScores(other)) }))
    .sort((a, b) => strength(b.r) - strength(a.r));
}
