# Writes tximport.json: simulated counts of transcripts, and tximport's sums for their genes.
# Run it in this folder.
library(tximport)
set.seed(1)
ids <- sprintf("T%02d.%d", 1:30, sample(1:12, 30, TRUE))
counts <- matrix(round(rexp(90, 1 / 200) * rbinom(90, 1, 0.8), 3), 30)
# Two transcripts have no gene, and one is listed again under a second gene.
map <- data.frame(tx = sprintf("T%02d", c(28:1, 5)), gene = c(sprintf("G%d", sample(9, 28, TRUE)), "G0"))
files <- sapply(1:3, function(j) {
  quant <- data.frame(Name = ids, Length = 900, EffectiveLength = 700, TPM = counts[, j] / 7, NumReads = counts[, j])
  write.table(quant, file <- tempfile(), sep = "\t", quote = FALSE, row.names = FALSE)
  file
})
sums <- tximport(files, "salmon", tx2gene = map, ignoreTxVersion = TRUE, dropInfReps = TRUE)$counts
jsonlite::write_json(
  list(version = format(packageVersion("tximport")), ids = ids, counts = counts, map = as.matrix(map), genes = rownames(sums), sums = sums),
  "tximport.json", digits = NA, auto_unbox = TRUE
)
