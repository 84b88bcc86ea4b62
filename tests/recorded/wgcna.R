# Records what WGCNA makes of generated data: Rscript tests/recorded/wgcna.R, from the top folder.
# The inputs are rebuilt by tests/recorded/wgcna_inputs.py, digit for digit.
source("tests/recorded/wgcna_common.R")

x <- generate(30, 20240101)
gappy <- replace(x, uniform(length(x), 555555) > 0.45, NA)
networks <- c("unsigned", "signed", "signed hybrid")

thresholds <- sapply(networks, simplify = FALSE, function(type) {
  as.list(quietly(pickSoftThreshold(x, networkType = type))$fitIndices[c(2, 3, 5, 6, 7)])
})

distances <- 1 - quietly(TOMsimilarityFromExpr(x, power = 4, TOMType = "unsigned"))
tree <- hclust(as.dist(distances), "average")
cut_with <- function(cut, min_size, deep_split, cut_height, assign) {
  labels <- quietly(cutreeDynamic(
    tree, if (cut_height) cut_height, min_size, cut, distances, deep_split,
    pamStage = assign != "none", pamRespectsDendro = assign == "branch"
  ))
  word(labels)
}
cuts <- rbind(
  expand.grid(cut = "hybrid", min_size = c(3, 15), deep_split = c(0, 2, 4), cut_height = 0,
              assign = c("branch", "any", "none"), stringsAsFactors = FALSE),
  expand.grid(cut = c("hybrid", "tree"), min_size = c(3, 8, 20), deep_split = 0:1,
              cut_height = c(0, 0.9), assign = "branch", stringsAsFactors = FALSE)
)
cuts$labels <- unname(do.call(mapply, c(cut_with, cuts)))

pipeline_with <- function(network, gaps, tom, correlation, min_kme, reassign) {
  word(quietly(blockwiseModules(
    if (gaps) gappy else x, power = 5, networkType = network, TOMType = tom, corType = correlation,
    minModuleSize = 6, deepSplit = 3, minKMEtoStay = min_kme, reassignThreshold = reassign,
    numericLabels = TRUE
  ))$colors)
}
pipelines <- data.frame(
  network = c(networks, networks, "unsigned", "signed", "unsigned"),
  gaps = rep(c(FALSE, TRUE, FALSE), each = 3),
  tom = replace(rep("signed", 9), 7, "unsigned"),
  correlation = replace(rep("pearson", 9), 8, "bicor"),
  min_kme = c(0.3, 0.7, 0.3, 0.7, 0.3, 0.7, 0.5, 0.6, 0.3),
  reassign = replace(rep(0, 9), 9, 0.5)
)
pipelines$labels <- unname(do.call(mapply, c(pipeline_with, pipelines)))

summaries <- moduleEigengenes(x, planted)$eigengenes
kme <- as.matrix(signedKME(x, summaries))[cbind(1:300, planted)]

other <- generate(24, 19990909)
other[, planted == 3] <- matrix(uniform(24 * 40, 31415926), 24)  # this module is lost
colnames(x) <- colnames(other) <- 1:300
preserved <- sapply(networks[1:2], simplify = FALSE, function(type) {
  result <- quietly(modulePreservation(
    list(a = list(data = x), b = list(data = other[, 1:300 %% 10 != 1])), list(a = planted %% 8),
    networkType = type, nPermutations = 300, quickCor = 0, savePermutedStatistics = FALSE
  ))$preservation
  modules <- as.character(1:7)
  observed <- result$observed[[1]][[2]][modules, c(
    "propVarExplained.pres", "meanSignAwareKME.pres", "meanSignAwareCorDat.pres", "meanAdj.pres",
    "cor.kIM", "cor.kME", "cor.cor"
  )]
  list(observed = unname(as.matrix(observed)), z = unname(as.matrix(result$Z[[1]][[2]][modules, 2:4])))
})

jsonlite::write_json(
  list(
    version = as.character(packageVersion("WGCNA")), thresholds = thresholds, cuts = cuts,
    pipelines = pipelines, eigengenes = unname(t(summaries)), kme = kme, preserved = preserved
  ),
  "tests/recorded/wgcna.json", auto_unbox = TRUE, digits = I(7)
)
