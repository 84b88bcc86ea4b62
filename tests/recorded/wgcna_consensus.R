# Records WGCNA's consensus modules: Rscript tests/recorded/wgcna_consensus.R, from the top folder.
source("tests/recorded/wgcna_common.R")

x <- generate(30, 20240101)
other <- generate(24, 19990909)
other[, planted == 3] <- matrix(uniform(24 * 40, 31415926), 24)  # this module is lost
consensus_with <- function(network, absent, merge_height) {
  other[, seq_len(absent)] <- NA
  word(quietly(blockwiseConsensusModules(
    list(list(data = x), list(data = other)), power = 5, networkType = network, minModuleSize = 6,
    deepSplit = 3, mergeCutHeight = merge_height, sampleForCalibration = FALSE,
    numericLabels = TRUE, useDiskCache = FALSE, saveIndividualTOMs = FALSE
  ))$colors)
}
cases <- data.frame(
  network = c("unsigned", "signed", "signed hybrid", "unsigned"),
  absent = c(0, 0, 0, 10),
  merge_height = c(0.15, 0.15, 0.02, 0.02)
)
cases$labels <- unname(do.call(mapply, c(consensus_with, cases)))
jsonlite::write_json(
  list(version = as.character(packageVersion("WGCNA")), cases = cases),
  "tests/recorded/wgcna_consensus.json", auto_unbox = TRUE
)
