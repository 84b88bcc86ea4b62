# Records bicor.json. Run it from this folder: Rscript bicor.R
set.seed(1)
values <- round(matrix(rt(8 * 15, df = 2), 8), 2)
values[8, 1:9] <- 1 # no median absolute deviation, so this gene falls back on Pearson
bicor <- suppressWarnings(WGCNA::bicor(t(values)))
record <- list(version = format(packageVersion("WGCNA")), values = values, bicor = bicor)
jsonlite::write_json(record, "bicor.json", digits = 9, auto_unbox = TRUE)
