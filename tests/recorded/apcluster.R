# Writes apcluster.json: Rscript apcluster.R, from this folder.
suppressMessages({library(apcluster); library(Matrix)})
set.seed(1)
n <- 90
x <- round(matrix(rnorm(18, sd = 3), 6)[rep(1:6, 15), ] + rnorm(3 * n), 4)
bias <- round(runif(n, 0, 4), 4)
preferences <- round(runif(n, -60, -10), 4)

symmetric <- negDistMat(x, r = 2)
asymmetric <- sweep(symmetric, 2, bias)
forbidden <- ifelse(asymmetric < -40, -Inf, asymmetric)

scores <- function(result) {
  list(exemplars = unname(result@exemplars) - 1, nearest = unname(result@idx) - 1,
       iterations = result@it, preference = result@p, net_similarity = result@netsim,
       similarity_to_exemplars = result@dpsim, exemplar_preferences = result@expref)
}
propagated <- function(...) scores(apcluster(..., nonoise = TRUE))
with_k <- function(k) {
  scores(apclusterK(asymmetric, K = k, prc = 0, nonoise = TRUE, verbose = FALSE))
}
merged <- function(tree) {
  list(heights = tree@height, exemplars = lapply(tree@exemplars[c(2, 5)], function(e) unname(e) - 1),
       clusters = lapply(tree@clusters[[5]], function(members) I(unname(members) - 1)))
}
many <- apcluster(asymmetric, q = 0.95, nonoise = TRUE)
few <- x[1:6, ] * (abs(x[1:6, ]) > 1.5)

jsonlite::write_json(list(
  version = as.character(packageVersion("apcluster")),
  x = x, bias = bias, preferences = preferences, few = few,
  runs = list(
    symmetric = propagated(symmetric),
    asymmetric = propagated(asymmetric),
    forbidden = propagated(forbidden),
    lowest = propagated(asymmetric, q = 0),
    vector = propagated(asymmetric, p = preferences),
    hasty = propagated(asymmetric, lam = 0.7, convits = 15),
    k4 = with_k(4),
    k12 = with_k(12)
  ),
  trace = apcluster(asymmetric, details = TRUE, nonoise = TRUE)@netsimAll,
  leveraged = apclusterL(negDistMat(r = 2), x, frac = 0.3, sweeps = 5, p = -50, nonoise = TRUE)@netsim,
  ranges = list(
    bound = preferenceRange(asymmetric), exact = preferenceRange(asymmetric, exact = TRUE),
    forbidden_bound = suppressWarnings(preferenceRange(forbidden)),
    forbidden_exact = suppressWarnings(preferenceRange(forbidden, exact = TRUE))
  ),
  trees = list(
    symmetric = merged(aggExCluster(symmetric)),
    asymmetric = merged(aggExCluster(asymmetric)),
    tied = merged(aggExCluster(negDistMat(round(x / 2), method = "manhattan"))),
    on_top = c(merged(aggExCluster(asymmetric, many)), list(start = unname(many@idx) - 1))
  ),
  similarities = lapply(list(
    euclidean = negDistMat(few, r = 2),
    maximum = negDistMat(few, method = "maximum"),
    manhattan = negDistMat(few, method = "manhattan"),
    canberra = -as.matrix(dist(few, method = "canberra")),
    binary = negDistMat(few, method = "binary"),
    minkowski = negDistMat(few, method = "minkowski", p = 3),
    exponential = expSimMat(few, r = 1, w = 4),
    linear = linSimMat(few, w = 8),
    dot = linKernel(few),
    cosine = linKernel(few, normalize = TRUE),
    pearson = corSimMat(x[1:6, ], r = 2),
    spearman = corSimMat(x[1:6, ], signed = FALSE, method = "spearman")
  ), unname)
), "apcluster.json", auto_unbox = TRUE, digits = I(13), na = "null")
