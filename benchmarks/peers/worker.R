# Times TAM, mirt, sirt and OpenMx. Each line of input is a job in JSON, and gets a line "reply {JSON}",
# after a line "reply began" if it runs under a time limit.
# A fit ends with EAP scores. Settings are the packages' defaults, but for TAM's nodes above two dimensions.

read_problem <- function(stem) {
  p <- jsonlite::read_json(paste0(stem, ".json"), simplifyVector = TRUE)
  cells <- paste0(stem, ".bin")
  p$answers <- matrix(readBin(cells, "double", file.size(cells) / 4, size = 4), ncol = nrow(p$loadings))
  p$answers[is.nan(p$answers)] <- NA
  colnames(p$answers) <- sprintf("i%03d", seq_len(ncol(p$answers)))
  p$top <- apply(p$answers, 2, max, na.rm = TRUE)
  p$n_dimensions <- ncol(p$loadings)
  # Where a slope is fixed, the variance is free.
  p$scaled <- colSums(p$loadings > p$free) > 0
  pairs <- which(lower.tri(diag(p$n_dimensions)), arr.ind = TRUE)
  p$independent <- pairs[pairs[, 1] > p$n_correlated, , drop = FALSE]
  p$correlated <- pairs[pairs[, 1] <= p$n_correlated, , drop = FALSE]
  p
}

fit_tam <- function(p) {
  arguments <- list(resp = p$answers, Y = p$regressors, group = p$group, pweights = p$weights, verbose = FALSE,
                    control = if (p$n_dimensions > 2) list(snodes = 2000) else list())
  if (is.null(p$scoring)) arguments$Q <- p$loadings else arguments$B <- p$scoring
  if (nrow(p$independent)) arguments$variance.fixed <- cbind(p$independent, 0)
  if (!is.null(p$guessing)) {
    n <- length(p$top)
    fit <- TAM::tam.mml.3pl(p$answers, guess = rep(0.2, n), est.guess = seq_len(n), guess.prior = cbind(rep(5, n), 17),
                            est.variance = FALSE, verbose = FALSE)
  } else if (!any(p$free > 0)) {
    if (p$family == "rating-scale") arguments$irtmodel <- "RSM"
    fit <- do.call(TAM::tam.mml, arguments)
  } else {
    arguments$irtmodel <- if (p$family == "nominal" || max(p$top) == 1) "2PL" else "GPCM"
    if (any(p$scaled)) {
      fixed <- which(p$loadings > p$free, arr.ind = TRUE)
      arguments$B.fixed <- cbind(fixed[, 1], 2, fixed[, 2], 1)
      arguments$est.variance <- TRUE
    }
    fit <- do.call(TAM::tam.mml.2pl, arguments)
  }
  list(fit = fit, loglik = -fit$deviance / 2)
}

mirt_syntax <- function(p) {
  names <- paste0("F", seq_len(p$n_dimensions))
  lines <- sapply(seq_along(names), function(d) paste(names[d], "=", toString(which(p$loadings[, d] > 0))))
  terms <- c(sprintf("%s*%s", names[p$correlated[, 2]], names[p$correlated[, 1]]),
             sprintf("%s*%s", names[p$scaled], names[p$scaled]))
  if (p$n_dimensions > 1 && length(terms)) lines <- c(lines, paste("COV =", toString(terms)))
  lucky <- which(p$guessing > 0)
  if (length(lucky)) lines <- c(lines, sprintf("PRIOR = (%s, g, expbeta, 5, 17)", toString(lucky)))
  mirt::mirt.model(paste(lines, collapse = "\n"))
}

# Everything before the fit itself, including the table of parameters where slopes are fixed one by one.
mirt_call <- function(p) {
  simple <- is.null(p$scoring) && all(rowSums(p$loadings) == 1)
  itemtype <- if (p$family == "nominal") ifelse(p$top > 1, "nominal", "2PL")
    else if (p$family == "rating-scale") "rsm"
    else if (p$family == "graded") "graded"
    else if (simple && all(p$scaled)) "Rasch"
    else ifelse(p$top > 1, "gpcm", "2PL")
  if (!is.null(p$guessing)) itemtype <- ifelse(p$guessing > 0, "3PL", itemtype)
  arguments <- list(data = p$answers, model = mirt_syntax(p), itemtype = itemtype, verbose = FALSE)
  arguments$survey.weights <- p$weights
  if (!is.null(p$regressors)) arguments <- c(arguments, list(covdata = data.frame(p$regressors)))
  if (!is.null(p$regressors)) arguments$formula <- reformulate(names(arguments$covdata))
  if (!is.null(p$scoring)) arguments$gpcm_mats <- lapply(seq_along(p$top), function(i) p$scoring[i, , ])
  if (!simple && any(p$scaled)) {
    table <- do.call(mirt::mirt, c(arguments, pars = "values"))
    item <- match(table$item, colnames(p$answers))
    for (d in seq_len(p$n_dimensions)) {
      fixed <- table$name == paste0("a", d) & p$loadings[item, d] > p$free[item, d]
      table$value[fixed] <- 1
      table$est[fixed] <- FALSE
    }
    arguments$pars <- table
  }
  if (p$family == "mixture") return(list(mirt::multipleGroup, c(arguments, dentype = "mixture-2")))
  if (is.null(p$group)) return(list(mirt::mirt, arguments))
  shared <- c("slopes", "intercepts", "free_means", "free_var")
  list(mirt::multipleGroup, c(arguments, list(group = factor(p$group), invariance = shared)))
}

fit_mirt <- function(call, ...) {
  fit <- do.call(call[[1]], c(call[[2]], list(...)))
  mirt::fscores(fit, full.scores.SE = TRUE, verbose = FALSE)
  list(fit = fit, loglik = mirt::extract.mirt(fit, "logLik"))
}

fit_sirt <- function(p) {
  arguments <- list(dat = p$answers, weights = p$weights, progress = FALSE)
  if (!is.null(p$group)) arguments$group <- p$group + 1
  if (any(p$free > 0)) arguments$est.a <- seq_along(p$top)
  if (p$n_dimensions > 1) arguments$Qmatrix <- p$loadings
  if (p$family == "fractional") arguments$use.freqpatt <- FALSE # Its patterns hold whole numbers only.
  if (p$family == "answer-dependent") {
    arguments <- c(arguments, list(irtmodel = "missing1", est.delta = rep(1, length(p$top)), mu.fixed = cbind(1:2, 0)))
  }
  fit <- do.call(sirt::rasch.mml2, arguments)
  list(fit = fit, loglik = -fit$deviance / 2)
}

# One trait, with graded items or with guessing on all. The prior is a model of its own, with its derivatives.
openmx_model <- function(p) {
  suppressMessages(library(OpenMx))
  lucky <- !is.null(p$guessing)
  n <- length(p$top)
  spec <- lapply(p$top, function(top) if (lucky) rpf::rpf.drm() else rpf::rpf.grm(outcomes = top + 1))
  values <- sapply(p$top, function(top) {
    if (lucky) c(1, 0, qlogis(0.2), Inf) else c(1, qlogis((top:1) / (top + 1)), rep(NA, max(p$top) - top))
  })
  rownames(values) <- c("trait", paste0("p", 2:nrow(values)))
  item <- mxMatrix(name = "item", values = values, free = is.finite(values), dimnames = dimnames(values))
  labels <- paste0("g", seq_len(n))
  if (lucky) item$labels[3, ] <- labels
  answers <- data.frame(Map(function(x, top) mxFactor(x, levels = 0:top), data.frame(p$answers), p$top))
  parts <- list(mxModel("items", item, mxData(answers, "raw"), mxExpectationBA81(spec), mxFitFunctionML()))
  if (lucky) parts[[2]] <- mxModel(
    "prior", mxMatrix(name = "g", nrow = 1, ncol = n, free = TRUE, labels = labels, values = qlogis(0.2)),
    mxAlgebra(sum(40 * log(1 + exp(g)) - 8 * g), name = "cost"),
    mxAlgebra(40 / (1 + exp(-g)) - 8, name = "slope", dimnames = list(NULL, labels)),
    mxAlgebra(vec2diag(40 * exp(g) / (1 + exp(g))^2), name = "bend", dimnames = list(labels, labels)),
    mxFitFunctionAlgebra("cost", gradient = "slope", hessian = "bend")
  )
  mxModel("all", parts, mxFitFunctionMultigroup(c("items", if (lucky) "prior")),
          mxComputeEM("items.expectation", "scores", mxComputeNewtonRaphson()))
}

fit_openmx <- function(model) {
  fit <- mxRun(model, silent = TRUE)
  rpf::EAPscores(rpf::as.IFAgroup(fit$items))
  list(fit = fit, loglik = -c(fit$items$fitfunction$result) / 2)
}

peers <- list(
  "OpenMx" = list(prepare = openmx_model, fit = fit_openmx),
  "TAM" = list(
    prepare = identity, fit = fit_tam,
    ml = function(fit) TAM::tam.wle(fit, WLE = FALSE, progress = FALSE),
    wml = function(fit) TAM::tam.wle(fit, progress = FALSE),
    plausible = function(fit) TAM::tam.pv(fit, nplausible = 5, normal.approx = fit$ndim > 1, verbose = FALSE),
    item_fit = function(fit) list(TAM::msq.itemfit(fit), CDM::IRT.RMSD(fit)),
    q3 = function(fit) TAM::tam.modelfit(fit, progress = FALSE)
  ),
  "R mirt" = list(
    prepare = mirt_call, fit = fit_mirt,
    eap = function(fit) mirt::fscores(fit, full.scores.SE = TRUE),
    map = function(fit) mirt::fscores(fit, "MAP", full.scores.SE = TRUE),
    ml = function(fit) mirt::fscores(fit, "ML", full.scores.SE = TRUE),
    wml = function(fit) mirt::fscores(fit, "WLE", full.scores.SE = TRUE),
    plausible = function(fit) mirt::fscores(fit, plausible.draws = 5),
    c2 = function(fit) mirt::M2(fit, type = "C2", calcNull = FALSE),
    dif = function(fit) mirt::DIF(fit, c("a1", "d"), scheme = "drop", verbose = FALSE)
  ),
  "sirt" = list(prepare = identity, fit = fit_sirt)
)

say <- function(reply) {
  cat("\nreply ", reply, "\n", sep = "")
  flush(stdout())
}

held <- new.env()
hold <- function(name, key, make) {
  if (!identical(held[[name]]$key, key)) held[[name]] <- list(key = key, value = make())
  held[[name]]$value
}

# mirt scores each person inside try(), which swallows a time limit. So scoring is first tried in a child
# process, which can be ended, and which is given longer because it has to copy the memory that it touches.
ends_in_time <- function(work, job) {
  child <- parallel::mcparallel({ work(); TRUE }, silent = TRUE)
  seconds <- (2 * job$limit + 0.1) * if (job$cpu) 8 else 1
  if (!is.null(parallel::mccollect(child, wait = FALSE, timeout = seconds))) return(TRUE)
  tools::pskill(child$pid, tools::SIGKILL)
  parallel::mccollect(child)
  FALSE
}

run <- function(job) {
  peer <- peers[[job$peer]]
  key <- c(job$peer, job$problem)
  prepared <- hold("prepared", key, function() peer$prepare(read_problem(job$problem)))
  limit <- job$limit
  if (job$work != "fit") {
    # mirt keeps the time of its standard errors apart from that of the fit.
    make <- if (job$peer == "R mirt") function() fit_mirt(prepared, SE = TRUE) else function() peer$fit(prepared)
    fit <- hold("fit", key, make)$fit
    if (job$work == "errors") return(list(seconds = mirt::extract.mirt(fit, "time")[["SE"]]))
    if (job$peer == "R mirt") {
      ends <- hold("ends", job, function() ends_in_time(function() peer[[job$work]](fit), job))
      if (!ends) return(list(stopped = TRUE))
      limit <- Inf
    }
  }
  now <- if (job$cpu) function() sum(proc.time()[1:2]) else function() as.numeric(Sys.time())
  if (is.finite(limit)) say("began")
  on.exit(setTimeLimit())
  began <- now()
  if (job$cpu) setTimeLimit(cpu = limit) else setTimeLimit(elapsed = limit)
  result <- tryCatch(
    if (job$work == "fit") peer$fit(prepared) else peer[[job$work]](fit),
    # A package may catch the limit's error and raise its own, so the clock decides.
    error = function(e) if (now() - began < 0.95 * limit) stop(e)
  )
  setTimeLimit()
  seconds <- now() - began
  if (is.null(result) || seconds > limit) return(list(stopped = TRUE))
  list(seconds = seconds, loglik = if (job$work == "fit") result$loglik)
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  reply <- tryCatch(suppressMessages(suppressWarnings(run(jsonlite::fromJSON(line)))),
                    error = function(e) list(error = conditionMessage(e)))
  say(jsonlite::toJSON(reply, auto_unbox = TRUE, digits = NA, null = "null", na = "null"))
}
