# Prints the seconds that nnet takes to reach a sum of squares, or Inf if it stalls first.
arguments <- commandArgs(trailingOnly = TRUE)
columns <- as.integer(arguments[2])
cells <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8),
                ncol = columns, byrow = TRUE)
x <- cells[, -columns]
y <- cells[, columns]
goal <- as.numeric(arguments[4])
set.seed(as.integer(arguments[5]))
library(nnet)

cat("ready\n")
flush(stdout())
seconds <- system.time(
  fit <- nnet(x, y, size = as.integer(arguments[3]), linout = TRUE, abstol = goal, reltol = 0,
              maxit = 1e9, trace = FALSE),
  gcFirst = FALSE
)[["elapsed"]]
cat(if (fit$value <= goal) seconds else Inf)
