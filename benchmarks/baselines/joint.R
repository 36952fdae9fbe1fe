# Usage: Rscript joint.R FOLDER ITERATIONS SEED. Writes the draws of the link, and prints the CPU seconds.
suppressMessages(library(rjags))
arguments <- commandArgs(trailingOnly = TRUE)
read <- function(name) read.csv(file.path(arguments[1], paste0(name, ".csv")))
walk <- as.matrix(read("walk")); cells <- read("cells"); fires <- read("fires")
# The daily effect is centred, which suits a sampler that moves one value at a time.
model <- "model {
  for (k in 1:steps) { mean_step[k] ~ dnorm(0, 1); dispersion_step[k] ~ dnorm(0, 1) }
  for (k in 1:3) { raw[k] ~ dnorm(0, 1) }
  spread <- exp(0.8 * raw[1] - 1)
  rho <- tanh(0.8 * raw[2])
  trend <- 0.5 * walk %*% mean_step
  drift <- 0.3 * walk %*% dispersion_step
  b[1] ~ dnorm(0, 1 / spread^2)
  for (i in 2:days) { b[i] ~ dnorm(rho * b[i - 1], 1 / (spread^2 * (1 - rho^2))) }
  for (i in 1:days) { size[i] <- exp(0.5 - raw[3] - drift[i]) }
  for (r in 1:zones) {
    count_level[r] ~ dnorm(0, 1 / 9)
    size_level[r] ~ dnorm(-2, 1 / 9)
    link[r] ~ dnorm(0, 1 / 4)
    sigma[r] ~ dlnorm(log(2), 4)
    raw_heaping[r] ~ dnorm(0, 1)
    heaping[r] <- ilogit(1.7 * raw_heaping[r])
  }
  for (c in 1:length(count)) {
    n[c] <- size[on[c]]
    p[c] <- n[c] / (n[c] + exp(trend[on[c]] + b[on[c]] + count_level[within[c]]))
    counted[c] ~ dbern(dnegbin(count[c], p[c], n[c]) / (1 - p[c]^n[c]))
  }
  for (f in 1:length(day)) {
    centre[f] <- size_level[zone[f]] + link[zone[f]] * b[day[f]]
    for (k in 1:4) { below[f, k] <- phi((bounds[f, k] - centre[f]) / sigma[zone[f]]) }
    sized[f] ~ dbern((1 - heaping[zone[f]]) * (below[f, 2] - below[f, 1]) + heaping[zone[f]] * (below[f, 4] - below[f, 3]))
  }
}"
data <- list(
  walk = walk, steps = ncol(walk), days = nrow(walk), zones = max(cells$zone), count = cells$count, on = cells$day,
  within = cells$zone, counted = rep(1, nrow(cells)), day = fires$day, zone = fires$zone,
  bounds = as.matrix(fires[, 3:6]), sized = rep(1, nrow(fires))
)
iterations <- as.integer(arguments[2])
took <- system.time({
  seeded <- list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = as.integer(arguments[3]))
  fit <- jags.model(textConnection(model), data, seeded, n.adapt = iterations / 10, quiet = TRUE)
  draws <- coda.samples(fit, "link", iterations, progress.bar = "none")[[1]]
})
write.csv(draws, file.path(arguments[1], paste0("draws", arguments[3], ".csv")), row.names = FALSE)
cat(took[["user.self"]] + took[["sys.self"]])
