# Usage: Rscript glmnet.R FOLDER RUNS. Prints the seconds for RUNS of cv.glmnet on balanced samples, on one thread.
# Writes each run's coefficients at lambda.min, and those of the first sample at the given values of lambda.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
place <- function(name) file.path(arguments[1], paste0(name, ".csv"))
x <- as.matrix(read.csv(place("x"))); y <- read.csv(place("y"))[[1]]; samples <- read.csv(place("samples"))
set.seed(1)
took <- system.time(chosen <- sapply(seq_len(as.integer(arguments[2])), function(run) {
  rows <- samples[[run]]
  fit <- cv.glmnet(x[rows, ], y[rows], family = "binomial")
  c(fit$lambda.min, as.vector(coef(fit, s = "lambda.min")))
}))
write.csv(t(chosen), place("chosen"), row.names = FALSE)
rows <- samples[[1]]
exact <- glmnet(x[rows, ], y[rows], family = "binomial", lambda = read.csv(place("lambda"))[[1]], thresh = 1e-13, maxit = 1e7)
write.csv(t(as.matrix(coef(exact))), place("exact"), row.names = FALSE)
cat(took[["elapsed"]])
