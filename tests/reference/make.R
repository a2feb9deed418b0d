# Makes r_results.json: seeded data, and what R gives on them. Run it in this folder.
# Needs the R packages vegan, pls, leaps, car and jsonlite. The tests do not need R.
suppressMessages({library(vegan); library(pls); library(leaps); library(car); library(jsonlite)})
set.seed(20)
n <- 36
x <- as.data.frame(round(matrix(rnorm(n * 9), n) + rnorm(n) * 0.6, 4))
names(x) <- letters[1:9]
x$use <- factor(sample(c("arable", "forest", "None", "pasture"), n, replace = TRUE),
                levels = c("None", "arable", "forest", "pasture"))
x$block <- factor(rep(c("p", "q", "r"), each = n / 3))
x$ab <- x$a + 2 * x$b
shift <- matrix(rnorm(4 * 7), 4)[as.integer(x$use), ]
Y <- round(as.matrix(x[1:6]) %*% matrix(rnorm(6 * 7), 6) * 0.25 + 0.5 * shift + matrix(rnorm(n * 7), n), 4)
colnames(Y) <- paste0("s", 1:7)
x$y <- round(x$a - 0.7 * x$d + 0.3 * x$g + shift[, 1] + rnorm(n), 4)
free <- shuffleSet(n, 199)
blocked <- shuffleSet(n, 199, control = how(blocks = x$block))
plain <- function(m) unname(as.matrix(unclass(m))[, , drop = FALSE])
out <- list(x = x, Y = as.data.frame(Y), free = plain(free) - 1, blocked = plain(blocked) - 1)

fit <- lm(y ~ a + b + ab + d + use, x)
out$ols <- list(coef = as.list(na.omit(coef(fit))), se = unname(coef(summary(fit))[, 2]),
                p = unname(coef(summary(fit))[, 4]), adj_r2 = summary(fit)$adj.r.squared,
                f = unname(summary(fit)$fstatistic[1]), aic = extractAIC(fit)[2], AIC = AIC(fit), BIC = BIC(fit),
                intervals = plain(suppressWarnings(predict(fit, x[1:3, ], interval = "prediction"))),
                vif = unname(vif(lm(y ~ a + b + c + d, x))))

scope <- y ~ a + b + c + d + e + f + g + h + i + use + block
chosen <- function(start, direction, k) {
  fit <- step(lm(start, x), scope, direction = direction, k = k, trace = 0)
  list(terms = I(attr(terms(fit), "term.labels")), path = I(fit$anova$AIC))
}
for (criterion in c("aic", "bic")) for (direction in c("forward", "both", "backward"))
  out$stepwise[[paste(direction, criterion)]] <-
    chosen(if (direction == "backward") scope else y ~ 1, direction, if (criterion == "aic") 2 else log(n))

subsets <- summary(regsubsets(x[1:9], x$y, nvmax = 6))
out$subsets <- list(r2 = subsets$rsq, terms = lapply(1:6, function(k) I(letters[1:9][subsets$which[k, -1]])))

partial <- anova(lm(y ~ b + use, x), lm(y ~ b + use + a + d, x))
out$partial <- list(f = partial$F[2], p = partial$`Pr(>F)`[2], r2 = 1 - partial$RSS[2] / partial$RSS[1])

X <- as.matrix(x[1:9])
for (scaled in c(FALSE, TRUE)) {
  one <- plsr(x$y ~ X, ncomp = 5, scale = scaled, validation = "LOO", jackknife = TRUE)
  out$pls1[[if (scaled) "scaled" else "raw"]] <-
    list(rmse = unname(drop(RMSEP(one, "CV", intercept = FALSE)$val)), fitted = unname(fitted(one)[, 1, 3]),
         x_variance = unname(explvar(one)) / 100, se = unname(sqrt(drop(var.jack(one, 3)))))
}
many <- plsr(Y ~ X, ncomp = 4, validation = "LOO")
out$pls2 <- list(coef = plain(coef(many)[, , 1]), T = plain(scores(many)), P = plain(loadings(many)),
                 W = plain(loading.weights(many)), Q = plain(Yloadings(many)),
                 rmse = plain(t(RMSEP(many, "CV", intercept = FALSE)$val[1, , ])))

tested <- function(fit, ...) {
  table <- anova(fit, ...)
  list(f = I(head(table$F, -1)), p = I(head(table$`Pr(>F)`, -1)))
}
describe <- function(fit, margins = TRUE) {
  axes <- seq_len(fit$CCA$rank)
  result <- list(eigenvalues = unname(fit$CCA$eig), residual = unname(fit$CA$eig), total = fit$tot.chi,
                 r2 = RsquareAdj(fit)$r.squared, adj_r2 = RsquareAdj(fit)$adj.r.squared)
  for (scaling in 1:2) for (which in c("wa", "lc", "sp", "bp", "cn")) {
    found <- if (which != "cn" || is.matrix(fit$CCA$centroids)) vegan::scores(fit, axes, which, scaling = scaling)
    if (is.matrix(found)) result$scores[[paste(which, scaling)]] <- plain(found)
  }
  for (name in c("free", "blocked")) {
    orders <- get(name)
    result[[name]] <- list(whole = tested(fit, permutations = orders),
                           axis = tested(fit, permutations = orders, by = "axis"),
                           term = tested(fit, permutations = orders, by = "term"))
    if (margins) result[[name]]$margin <- tested(fit, permutations = orders, by = "margin")
  }
  result
}
out$rda <- list(plain = describe(rda(Y ~ a + h + use, x)),
                scaled = describe(rda(Y ~ a + c + i, x, scale = TRUE)),
                partial = describe(rda(Y ~ a + h + use + Condition(b + block), x)),
                aliased = describe(rda(Y ~ a + b + ab + h, x), margins = FALSE))

steps <- ordiR2step(rda(Y ~ 1, x), rda(Y ~ a + b + c + d + e + f + g + h + i + use, x), permutations = free, trace = FALSE)
out$forward <- list(terms = I(attr(terms(steps), "term.labels")), adj_r2 = I(head(steps$anova$R2.adj, -1)))

fractions <- function(...) suppressWarnings(varpart(...))$part$indfract$Adj.R.square
out$varpart <- list(two = fractions(x$y, ~ a + b, ~ use, data = x),
                    three = fractions(Y, ~ a + b, ~ c + d, ~ use, data = x),
                    four = fractions(Y, ~ a + b, ~ c + ab, ~ use, ~ e + f, data = x))
out$hellinger <- plain(decostand(abs(Y), "hellinger"))[1:3, ]
out$versions <- paste(R.version.string, "vegan", packageVersion("vegan"), "pls", packageVersion("pls"))
write_json(out, "r_results.json", dataframe = "columns", auto_unbox = TRUE, digits = I(13))
