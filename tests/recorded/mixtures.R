# Writes mixtures.json: PAM, Gaussian mixtures and fuzzy c-means of one seeded set of points.
suppressMessages(library(mclust))
set.seed(1)
k <- 3
truth <- rep(1:(k + 1), c(50, 40, 30, 20)) # the last group is uniform noise
centres <- matrix(rnorm(k * 4, sd = 1.5), k)
x <- do.call(rbind, lapply(1:k, function(j) {
  shape <- diag(4) * 0.7 + matrix(rnorm(16, sd = 0.25), 4)
  sweep(matrix(rnorm(sum(truth == j) * 4), ncol = 4) %*% shape, 2, centres[j, ], "+")
}))
x <- round(rbind(x, matrix(runif(80, -6, 6), ncol = 4)), 3)

pam <- lapply(c(1, 2, 3, 5, 8, 13), function(k) {
  fit <- cluster::pam(x, k)
  list(k = k, labels = fit$clustering - 1, mean_distance = fit$objective[["swap"]])
})

inverse_volume <- hypvol(x, reciprocal = TRUE)
control <- emControl(tol = 1e-12)
mixtures <- list()
for (family in c("EII", "VII", "EEI", "VVI", "EEE", "VVV")) for (noise in c(TRUE, FALSE)) {
  start <- if (noise) truth else pmin(truth, k)
  fit <- me(x, family, unmap(start), control = control, Vinv = if (noise) inverse_volume)
  mixtures[[length(mixtures) + 1]] <- list(
    family = family, noise = noise, log_likelihood = fit$loglik,
    bic = bic(family, fit$loglik, nrow(x), ncol(x), k, noise = noise),
    labels = paste(map(fit$z) %% (k + 1), collapse = ""),
    mean_posterior = mean(apply(fit$z, 1, max))
  )
}

cmeans <- lapply(c(1.25, 2), function(m) {
  fit <- e1071::cmeans(x, x[c(1, 51, 91), ], 1000, m = m, control = list(reltol = 1e-14))
  list(m = m, centres = unname(fit$centers), largest = round(apply(fit$membership, 1, max), 6))
})

versions <- sapply(c("cluster", "mclust", "e1071"), function(p) format(packageVersion(p)))
jsonlite::write_json(
  list(versions = as.list(versions), points = x, truth = truth - 1, pam = pam,
       log_volume = -log(inverse_volume), mixtures = mixtures, cmeans = cmeans),
  "mixtures.json", auto_unbox = TRUE, digits = NA
)
