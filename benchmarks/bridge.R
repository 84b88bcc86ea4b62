# Runs code.R on the inputs in the working directory; see Clock.r in case.py.
request <- jsonlite::fromJSON("request.json")
inputs <- list2env(as.list(request$values))
for (name in names(request$matrices)) {
  shape <- request$matrices[[name]]
  inputs[[name]] <- matrix(readBin(name, "double", prod(shape), endian = "little"), shape[1])
}
seconds <- 0
timed <- function(work) {
  seconds <<- seconds + system.time(value <- work)[["elapsed"]]
  value
}
result <- source("code.R", local = inputs)$value
jsonlite::write_json(list(seconds = seconds, result = result), "answer.json",
                     auto_unbox = TRUE, digits = NA)
