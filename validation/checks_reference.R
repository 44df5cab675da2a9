# Checks the fits of tests/reference/checks_*.csv with TAM, CDM and mirt, and writes checks.json there.
# From the project's root: Rscript validation/checks_reference.R [KEY ...]
# With keys, only those entries are made anew.

suppressMessages({library(TAM); library(mirt)})
folder <- "tests/reference"
read <- function(name) read.csv(file.path(folder, paste0("checks_", name, ".csv")))
test <- read("test")
booklets <- read("booklets")
ratings <- read("ratings")
ratings[-1] <- ratings[-1] - 1

by_tam <- function(table, fitter, grouped, ...) {
  control <- list(nodes = seq(-8, 8, length.out = 65), conv = 1e-5, convD = 1e-4, maxiter = 1000)
  group <- if (grouped) as.integer(factor(table$group))
  fit <- fitter(table[-1], group = group, control = control, verbose = FALSE, ...)
  squares <- msq.itemfit(fit)$itemfit
  pairs <- tam.modelfit(fit, progress = FALSE)$stat.itempair
  pairs <- pairs[order(pairs$index1, pairs$index2), ]
  rmsd <- CDM::IRT.RMSD(fit)$RMSD
  list(infit = squares$Infit, outfit = squares$Outfit, rmsd = unlist(rmsd[startsWith(names(rmsd), "Group")], use.names = FALSE),
       q3 = pairs$Q3, adjusted = pairs$aQ3)
}

tight <- function(fitter, ..., nodes = 61) fitter(..., TOL = 2e-5, quadpts = nodes, verbose = FALSE, technical = list(NCYCLES = 10000))

in_groups <- function(table, itemtype, same = names(table)[-1]) {
  tight(multipleGroup, table[-1], 1, group = factor(table$group), itemtype = itemtype,
        invariance = c(same, "free_means", "free_var"))
}

whole_test <- function(fit, nodes = 61) {
  found <- M2(fit, type = "C2", calcNull = FALSE, quadpts = nodes)
  c(list(c2 = found$M2, df = found$df, rmsea = found$RMSEA), if (!is.null(found$SRMSR)) list(srmsr = found$SRMSR))
}

# In mirt 1.46.1, the derivatives of an item's expected score that C2 takes are wrong with guessing, and for the
# slope of a generalised partial credit item. Differences of its own expected scores stand in for them.
with_numerical_derivatives <- function(work) {
  own <- mirt:::dP
  on.exit(assignInNamespace("dP", own, "mirt"))
  assignInNamespace("dP", ns = "mirt", function(x, Theta) sapply(seq_along(x@par), function(k) {
    moved <- x
    moved@par[k] <- x@par[k] + 1e-6 * x@est[k]
    (expected.item(moved, Theta) - expected.item(x, Theta)) / 1e-6
  }))
  work
}

dif <- function(table, itemtype) {
  same <- in_groups(table, itemtype)
  items <- names(table)[-1]
  freed <- lapply(items, function(item) in_groups(table, itemtype, setdiff(items, item)))
  gain <- function(what) sapply(freed, extract.mirt, what) - extract.mirt(same, what)
  list(statistic = 2 * gain("logLik"), dif_df = gain("nest"))
}

# The keys are file/pooled or groups/model/slopes.
makers <- alist(
  "test/pooled/ignore/equal" = c(by_tam(test, tam.mml, FALSE), whole_test(tight(mirt, test[-1], 1, "Rasch"))),
  "test/pooled/ignore/free" = c(by_tam(test, tam.mml.2pl, FALSE), whole_test(tight(mirt, test[-1], 1, "2PL"))),
  "test/pooled/guessing/free" = with_numerical_derivatives(whole_test(tight(mirt, test[-1], 1, "2PL", guess = 0.1))),
  "test/groups/ignore/equal" = c(by_tam(test, tam.mml, TRUE), dif(test, "Rasch")),
  "test/groups/ignore/free" = c(whole_test(in_groups(test, "2PL")), dif(test, "2PL")),
  "booklets/groups/ignore/equal" = c(by_tam(booklets, tam.mml, TRUE), dif(booklets, "Rasch")),
  "ratings/pooled/gpcm/free" = c(by_tam(ratings, tam.mml.2pl, FALSE, irtmodel = "GPCM"),
                                 with_numerical_derivatives(whole_test(tight(mirt, ratings[-1], 1, "gpcm")))),
  "ratings/pooled/grm/free" = whole_test(tight(mirt, ratings[-1], 1, "graded")),
  "ratings/scales/grm/free" = whole_test(tight(mirt, ratings[-1], mirt.model("x = 1-4\ny = 5-8\nCOV = x*y"), "graded", nodes = 31), 31)
)

path <- file.path(folder, "checks.json")
keys <- commandArgs(trailingOnly = TRUE)
entries <- if (length(keys) && file.exists(path)) jsonlite::read_json(path, simplifyVector = TRUE) else list()
for (key in if (length(keys)) keys else names(makers)) {
  message(key)
  entries[[key]] <- eval(makers[[key]])
  jsonlite::write_json(entries, path, auto_unbox = TRUE, digits = 5, pretty = TRUE)
}
