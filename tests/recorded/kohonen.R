# Quantisation errors of kohonen's maps, for tests/methods/test_som.py. Run it in this folder.
library(kohonen)
set.seed(0)
centres <- matrix(rnorm(12 * 6, sd = 2), 12)
x <- round(centres[rep(1:12, 25), ] + rnorm(300 * 6), 1)
maps <- expand.grid(topology = c("rectangular", "hexagonal"),
                    neighbourhood = c("bubble", "gaussian"), stringsAsFactors = FALSE)
maps$error <- mapply(function(topology, neighbourhood) {
  mean(replicate(10, mean(som(x, somgrid(6, 5, topology, neighbourhood))$distances)))
}, maps$topology, maps$neighbourhood, USE.NAMES = FALSE)
jsonlite::write_json(list(version = format(packageVersion("kohonen")), values = x, maps = maps),
                     "kohonen.json", auto_unbox = TRUE, digits = 5)
