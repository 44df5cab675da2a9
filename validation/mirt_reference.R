# Fits the files in tests/reference with R's mirt, at tight tolerances, and writes mirt.json there.
# From the project's root: Rscript validation/mirt_reference.R [KEY ...]
# With keys, only those entries are made anew.

suppressMessages(library(mirt))
folder <- "tests/reference"
read <- function(name) read.csv(file.path(folder, paste0(name, ".csv")))

answers <- read("omissions")
willing <- ifelse(read("omissions_truth")$propensity > 0, "b", "a")
ratings <- read("ratings_short")
# The models below are the same for recoded items, with the thresholds in reverse order and of opposite sign.
reversed <- endsWith(names(ratings), "r")
ratings[reversed] <- 4 - ratings[reversed]

tight <- function(fitter, ..., nodes = 61, limit = 6) {
  fit <- fitter(..., TOL = 1e-6, quadpts = nodes, verbose = FALSE,
                technical = list(NCYCLES = 10000, theta_lim = c(-limit, limit)))
  stopifnot(extract.mirt(fit, "converged"))
  fit
}

# One row of the coefficients ("par" or "SE") for each item, as a data frame.
by_item <- function(coefficients, items, row = "par") {
  as.data.frame(do.call(rbind, lapply(coefficients[items], function(item) item[row, ])))
}

# mirt's logit is a * ability + d, so the difficulty is -d / a. Its error follows by the delta method.
binary_items <- function(fit, coefficients) {
  estimates <- by_item(coefficients, names(answers))
  errors <- by_item(coefficients, names(answers), "SE")
  entry <- list(loglik = extract.mirt(fit, "logLik"), difficulty = -estimates$d / estimates$a1)
  if (all(is.na(errors$a1))) return(c(entry, list(difficulty_se = errors$d)))
  covariance <- vcov(fit)
  slopes <- grep("^a1\\.", rownames(covariance))
  intercepts <- grep("^d\\.", rownames(covariance))
  difficulty_se <- sapply(seq_along(answers), function(i) {
    gradient <- c(estimates$d[i] / estimates$a1[i]^2, -1 / estimates$a1[i])
    both <- c(slopes[i], intercepts[i])
    sqrt(gradient %*% covariance[both, both] %*% gradient)
  })
  c(entry, list(difficulty_se = difficulty_se, discrimination = estimates$a1, discrimination_se = errors$a1))
}

ignore <- function(itemtype) {
  fit <- tight(mirt, answers, 1, itemtype, SE = TRUE)
  coefficients <- coef(fit, printSE = TRUE)
  c(binary_items(fit, coefficients), list(variance = coefficients$GroupPars["par", "COV_11"]))
}

between <- function(itemtype) {
  indicators <- setNames(as.data.frame(1 - is.na(answers)), paste0(names(answers), "_answered"))
  variances <- if (itemtype == "Rasch") ", A*A, P*P" else ""
  model <- mirt.model(paste0("A = 1-30\nP = 31-60\nCOV = A*P", variances))
  fit <- tight(mirt, cbind(answers, indicators), model, itemtype, SE = TRUE, nodes = 27, limit = 5)
  coefficients <- coef(fit, printSE = TRUE)
  latent <- coefficients$GroupPars["par", ]
  c(binary_items(fit, coefficients), list(
    variance = latent[["COV_11"]],
    correlation = latent[["COV_21"]] / sqrt(latent[["COV_11"]] * latent[["COV_22"]])
  ))
}

two_groups <- function() {
  fit <- tight(multipleGroup, answers, 1, willing, itemtype = "2PL", SE = TRUE, limit = 7,
               invariance = c("slopes", "intercepts", "free_means", "free_var"))
  coefficients <- coef(fit, printSE = TRUE)
  second <- coefficients$b$GroupPars
  sd <- sqrt(second["par", "COV_11"])
  c(binary_items(fit, coefficients$a), list(
    second_mean = second["par", "MEAN_1"], second_mean_se = second["SE", "MEAN_1"],
    second_sd = sd, second_sd_se = second["SE", "COV_11"] / (2 * sd)
  ))
}

# (item, category) -> (item, step)
steps <- function(estimates, prefix) unname(t(diff(t(estimates[paste0(prefix, 0:4)]))))

rating_fit <- function(fit, describe) {
  coefficients <- coef(fit, simplify = TRUE)
  c(list(loglik = extract.mirt(fit, "logLik")), describe(as.data.frame(coefficients$items), coefficients$cov))
}

gpcm <- function() {
  rating_fit(tight(mirt, ratings, 1, "gpcm"), function(items, ...) {
    list(discrimination = items$a1, thresholds = -steps(items, "d") / items$a1)
  })
}

nrm <- function() {
  rating_fit(tight(mirt, ratings, 1, "nominal"), function(items, ...) {
    slopes <- steps(items, "ak") * items$a1
    list(step_discriminations = slopes, thresholds = -steps(items, "d") / slopes)
  })
}

gnrm <- function() {
  weights <- rep(list(cbind(0:4, c(1, 0, 0, 0, 1))), ncol(ratings))
  model <- mirt.model("T = 1-10\nE = 1-10\nCOV = T*E")
  fit <- tight(mirt, ratings, model, "gpcm", gpcm_mats = weights, nodes = 35, limit = 5.5)
  rating_fit(fit, function(items, covariance) list(
    discrimination = items$a1, discrimination_ers = items$a2,
    thresholds = -steps(items, "d") / items$a1, correlation = covariance[2, 1]
  ))
}

mixture <- function() {
  set.seed(1)
  fit <- tight(multipleGroup, ratings, 1, itemtype = "Rasch", dentype = "mixture-2", GenRandomPars = TRUE,
               limit = 7)
  classes <- unname(coef(fit, simplify = TRUE))
  thresholds <- lapply(classes, function(class) -steps(as.data.frame(class$items), "d"))
  narrowest <- order(sapply(thresholds, function(each) mean(each[, 4] - each[, 1])))
  list(
    loglik = extract.mirt(fit, "logLik"),
    class_shares = sapply(classes, function(class) unlist(class$class_proportion, use.names = FALSE))[narrowest],
    class_sds = sapply(classes, function(class) sqrt(class$cov[1, 1]))[narrowest],
    class_thresholds = do.call(rbind, thresholds[narrowest])
  )
}

# mirt 1.46.1 differentiates its prior "expbeta" by g, and uses the result as the derivative by logit(g). That
# makes the prior about six times too strong. So the item is written here with g itself, under the prior "beta".
guessing <- function() {
  data <- read("guessing")
  curve <- function(par, Theta, ncat) {
    right <- par[3] + (1 - par[3]) / (1 + exp(-par[1] * (Theta - par[2])))
    cbind(1 - right, right)
  }
  item <- createItem("own", par = c(a = 1, b = 0, c = 0.2), est = rep(TRUE, 3), P = curve,
                     lbound = c(-Inf, -Inf, 0.001), ubound = c(Inf, Inf, 0.9), derivType = "central")
  fit <- tight(mirt, data, mirt.model("F = 1-20\nPRIOR = (1-20, c, beta, 5, 17)"), "own",
               customItems = list(own = item), SE = TRUE)
  estimates <- by_item(coef(fit, printSE = TRUE), names(data))
  errors <- by_item(coef(fit, printSE = TRUE), names(data), "SE")
  list(
    loglik = extract.mirt(fit, "logLik"),
    discrimination = estimates$a, difficulty = estimates$b, guessing = estimates$c,
    discrimination_se = errors$a, difficulty_se = errors$b, guessing_se = errors$c,
    eap_first_10 = fscores(fit, quadpts = 61)[1:10, 1]
  )
}

fixed_guessing <- function() {
  data <- read("guessing")
  fit <- tight(mirt, data, 1, "2PL", guess = 0.2, SE = TRUE)
  coefficients <- coef(fit, IRTpars = TRUE, printSE = TRUE)
  estimates <- by_item(coefficients, names(data))
  errors <- by_item(coefficients, names(data), "SE")
  list(
    loglik = extract.mirt(fit, "logLik"),
    discrimination = estimates$a, difficulty = estimates$b, discrimination_se = errors$a, difficulty_se = errors$b
  )
}

graded <- function() {
  data <- read("graded")
  reversed <- endsWith(names(data), "r")
  data[reversed] <- 4 - data[reversed]
  fit <- tight(mirt, data, 1, "graded", SE = TRUE)
  coefficients <- coef(fit, IRTpars = TRUE, printSE = TRUE)
  estimates <- by_item(coefficients, names(data))
  errors <- by_item(coefficients, names(data), "SE")
  list(
    loglik = extract.mirt(fit, "logLik"),
    discrimination = estimates$a, thresholds = unname(as.matrix(estimates[-1])),
    discrimination_se = errors$a, thresholds_se = unname(as.matrix(errors[-1]))
  )
}

makers <- list(
  "guessing/estimated" = guessing,
  "guessing/0.2" = fixed_guessing,
  "graded/grm" = graded,
  "ignore/equal" = function() ignore("Rasch"),
  "ignore/free" = function() ignore("2PL"),
  "two_groups/ignore" = two_groups,
  "ratings_short/gpcm" = gpcm,
  "ratings_short/nrm" = nrm,
  "ratings_short/mixture" = mixture,
  "ratings_short/gnrm" = gnrm,
  "between/equal" = function() between("Rasch"),
  "between/free" = function() between("2PL")
)

path <- file.path(folder, "mirt.json")
keys <- commandArgs(trailingOnly = TRUE)
entries <- if (length(keys) && file.exists(path)) jsonlite::read_json(path, simplifyVector = TRUE) else list()
for (key in if (length(keys)) keys else names(makers)) {
  message(key)
  entries[[key]] <- makers[[key]]()
  jsonlite::write_json(entries, path, auto_unbox = TRUE, digits = 5, pretty = TRUE)
}
