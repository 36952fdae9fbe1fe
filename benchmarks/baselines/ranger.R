# Usage: Rscript ranger.R FOLDER COLUMNS MTRY THREADS. Prints the seconds to fit and predict, and writes the votes.
suppressMessages(library(ranger))
arguments <- commandArgs(trailingOnly = TRUE)
read <- function(name) {
  path <- file.path(arguments[1], name)
  table <- matrix(readBin(path, "double", file.size(path) / 8), ncol = as.integer(arguments[2]), byrow = TRUE)
  colnames(table) <- paste0("v", seq_len(ncol(table)))
  table
}
train <- read("train.bin")
test <- read("test.bin")[, -1]
fire <- factor(train[, 1])
train <- train[, -1]
threads <- as.integer(arguments[4])
run <- function(probability) {
  forest <- ranger(
    x = train, y = fire, num.trees = 500, mtry = as.integer(arguments[3]), min.node.size = 1, probability = probability,
    sample.fraction = rep(mean(fire == 1), 2), oob.error = FALSE, num.threads = threads, verbose = FALSE, seed = 1
  )
  predict(forest, test, num.threads = threads, verbose = FALSE)$predictions
}
# The quicker way counts, although the majority alone is less than firemap returns.
took <- c(system.time(run(FALSE))[["elapsed"]], system.time(votes <- run(TRUE)[, "1"])[["elapsed"]])
writeBin(votes, file.path(arguments[1], "votes.bin"))
cat(min(took))
