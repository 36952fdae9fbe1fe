# Usage: Rscript bam_table.R FOLDER COLUMNS SPLINES. Prints the CPU seconds to fit and to predict, and the test log score.
suppressMessages(library(mgcv))
arguments <- commandArgs(trailingOnly = TRUE)
columns <- c("fire", paste0("x", seq_len(as.integer(arguments[2]))))
read <- function(name) {
  path <- file.path(arguments[1], name)
  values <- readBin(path, "double", file.size(path) / 8)
  setNames(as.data.frame(matrix(values, ncol = length(columns), byrow = TRUE)), columns)
}
cpu <- function(work) sum(system.time(work)[c("user.self", "sys.self")])
train <- read("train.bin")
test <- read("test.bin")
formula <- reformulate(sprintf("s(%s, bs = 'cr', k = %s)", columns[-1], arguments[3]), "fire")
invisible(bam(fire ~ s(x1, bs = "cr"), binomial, head(train, 1000), discrete = TRUE))  # loads the code
fitting <- cpu(fit <- bam(formula, binomial, train, discrete = TRUE))
predicting <- cpu(p <- predict(fit, test, type = "response"))
cat(fitting, predicting, -mean(log(ifelse(test$fire == 1, p, 1 - p))))
