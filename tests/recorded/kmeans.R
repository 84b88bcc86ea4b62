# Rscript tests/recorded/kmeans.R, from the repository's root
library(jsonlite)
suppressMessages(library(ConsensusClusterPlus))

set.seed(1)
around <- function(sizes, noise) {
  centres <- matrix(rnorm(length(sizes) * 6), ncol = 6)
  round(centres[rep(seq_along(sizes), sizes), ] + rnorm(sum(sizes) * 6, sd = noise), 2)
}
blurred <- around(rep(25, 8), 0.9)
separated <- around(c(30, 25, 20, 15), 0.3)

counts <- c(3, 8, 30)
squares <- sapply(counts, function(k) kmeans(blurred, k, 300, nstart = 100)$tot.withinss)
pdf(NULL)
consensus <- suppressMessages(ConsensusClusterPlus(
  t(separated), maxK = 4, reps = 100, clusterAlg = "km", distance = "euclidean", seed = 1
))
write_json(
  list(
    versions = list(
      R = format(getRversion()),
      ConsensusClusterPlus = format(packageVersion("ConsensusClusterPlus"))
    ),
    blurred = blurred, counts = counts, sums_of_squares = squares,
    separated = separated, consensus = unname(consensus[[4]]$consensusClass)
  ),
  "tests/recorded/kmeans.json", auto_unbox = TRUE, digits = 10
)
