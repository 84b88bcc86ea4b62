# What wgcna.R and wgcna_consensus.R share. wgcna_inputs.py generates the same data.
suppressMessages(library(WGCNA))
unlockBinding("gc", baseenv())  # WGCNA's forced collections would take most of the time
assign("gc", function(...) matrix(0, 2, 6), baseenv())

uniform <- function(count, state) {
  vapply(seq_len(count), function(i) (state <<- (state * 48271) %% 2147483647) / 2147483647 - 0.5, 0)
}
sizes <- c(70, 50, 40, 30, 25, 12, 6, 67)
planted <- rep(seq_along(sizes), sizes)
generate <- function(samples, seed) {  # samples by genes
  centres <- matrix(uniform(samples * 8, seed), samples)
  centres[, 2] <- 0.4 * centres[, 2] + 0.9 * centres[, 1]
  centres[, 4] <- 0.7 * centres[, 4] + 0.7 * centres[, 3]
  centres[, 8] <- 0
  loadings <- (1.4 + 2.4 * uniform(300, 1234567)) * ifelse(seq_len(300) %% 5 == 0, -1, 1)
  t(t(centres[, planted]) * loadings) + matrix(uniform(samples * 300, seed + 7654321), samples)
}
quietly <- function(work) {
  capture.output(value <- suppressWarnings(work))
  value
}
word <- function(labels) paste(labels, collapse = " ")
