# Prints the seconds that terra takes to map some rasters with a network of nnet's.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(terra))
library(nnet)
terraOptions(progress = 0)
layers <- rast(arguments[-(1:3)])
names(layers) <- paste0("x", seq_len(nlyr(layers)))
x <- matrix(rnorm(200 * nlyr(layers)), 200, dimnames = list(NULL, names(layers)))
fit <- nnet(x, rowSums(x), size = as.integer(arguments[1]), linout = TRUE, maxit = 5, trace = FALSE)

cat(system.time(
  predict(layers, fit, cores = as.integer(arguments[2]), cpkgs = "nnet", filename = arguments[3],
          overwrite = TRUE, wopt = list(datatype = "FLT4S", gdal = "COMPRESS=NONE"))
)[["elapsed"]])
