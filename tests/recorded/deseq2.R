# Size factors and stabilised counts from DESeq2, for seeded counts with a tenfold range of depth.
# Run from this folder: Rscript deseq2.R
suppressMessages(library(DESeq2))
set.seed(1)
genes <- 200
depth <- 10^seq(-0.5, 0.5, length.out = 10)
means <- exp(runif(genes, log(3), log(3000)))
counts <- matrix(rnbinom(genes * 10, mu = means %o% depth, size = 1 / (0.1 + 1 / means)), genes)
holed <- counts
holed[cbind(seq_len(genes), seq_len(genes) %% 10 + 1)] <- 0
jsonlite::write_json(
  list(
    version = as.character(packageVersion("DESeq2")),
    counts = counts,
    size_factors = estimateSizeFactorsForMatrix(counts),
    size_factors_with_a_zero_in_every_gene = unname(sizeFactors(estimateSizeFactors(
      DESeqDataSetFromMatrix(holed, data.frame(row.names = 1:10), ~1), type = "poscounts"
    ))),
    stabilised = round(unname(varianceStabilizingTransformation(counts)), 2)
  ),
  "deseq2.json", digits = 12, auto_unbox = TRUE
)
