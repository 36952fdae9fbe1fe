# Usage: Rscript bam.R FOLDER BASIS THREADS. Prints the seconds that the fit took, and the test log score.
suppressMessages(library(mgcv))
arguments <- commandArgs(trailingOnly = TRUE)
columns <- c("fire", "ffmc", "day", paste0("layer", 1:6), "x", "y")
read <- function(name) {
  path <- file.path(arguments[1], name)
  values <- readBin(path, "double", file.size(path) / 8)
  setNames(as.data.frame(matrix(values, ncol = length(columns), byrow = TRUE)), columns)
}
train <- read("train.bin")
test <- read("test.bin")
terms <- c(sprintf("s(%s, bs = '%s')", columns[2:9], arguments[2]), "s(x, y)")
took <- system.time(
  fit <- bam(reformulate(terms, "fire"), binomial, train, discrete = TRUE, nthreads = as.integer(arguments[3]))
)
p <- predict(fit, test, type = "response")
cat(took[["elapsed"]], -mean(log(ifelse(test$fire == 1, p, 1 - p))))
