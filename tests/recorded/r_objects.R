# Writes the files of r_objects/: one small simulated experiment in each class that coexa reads.
# Run it in this folder. Count i of sample j is (i * j * 37) %% 101 + 10 * i.
suppressMessages({library(DESeq2); library(edgeR); library(Biobase); library(Matrix)})
dir.create("r_objects", showWarnings = FALSE)
setwd("r_objects")

counts <- outer(1:40, 1:6, function(i, j) as.integer((i * j * 37) %% 101 + 10 * i))
dimnames(counts) <- list(paste0("G", 1:40), c("GC", "Total", "T", "B", "start", "\u00b5"))
samples <- data.frame(
  diet = factor(rep(c("low", "high"), each = 3), c("low", "high")),
  litter = factor(c(10, 2, 10, 2, 1, NA)),
  weight = c(20.5, 21, NA, 25, 26.5, 24),
  fasted = c(TRUE, FALSE, NA, TRUE, FALSE, TRUE),
  row.names = colnames(counts)
)
genes <- data.frame(symbol = paste0("Sym", 1:40), row.names = rownames(counts))

saveRDS(counts, "matrix.rds")
saveRDS(counts, "ascii.rds", ascii = TRUE, version = 2)
saveRDS(as(counts, "CsparseMatrix"), "sparse.rds", compress = "xz")
saveRDS(data.frame(counts, genes, check.names = FALSE), "frame.rds", compress = "bzip2")
saveRDS(tibble::as_tibble(counts, rownames = "id"), "tibble.rds", compress = FALSE)
saveRDS(data.table::as.data.table(counts, keep.rownames = TRUE), "datatable.rds")
se <- SummarizedExperiment(list(logs = log2(counts), counts = counts), genes, colData = samples)
metadata(se) <- list(bytes = as.raw(1:3), base = .BaseNamespaceEnv, where = as.environment("package:stats"))
saveRDS(se, "summarized.rds")
dds <- DESeqDataSetFromMatrix(counts, samples, ~diet, rowData = genes)
saveRDS(DESeq(dds, quiet = TRUE, fitType = "mean"), "deseq.rds", compress = "xz")
saveRDS(calcNormFactors(DGEList(counts, samples = samples, genes = genes)), "dgelist.rds")
saveRDS(ExpressionSet(counts, AnnotatedDataFrame(samples), AnnotatedDataFrame(genes)), "eset.rds")
saveRDS(voom(DGEList(counts, samples = samples, genes = genes)), "elist.rds")
helper <- (function(unused) function(x) x + 1)(stop("never evaluated"))
seed <- 1
save(counts, samples, helper, seed, file = "workspace.RData")
logs <- log2(counts)
save(counts, logs, file = "two.rda")
saveRDS(lm(weight ~ diet, samples)$qr$pivot, "vector.rds")
