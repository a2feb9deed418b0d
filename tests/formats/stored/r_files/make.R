# Writes the files in this folder, from invented numbers: Rscript make.R
bands <- seq(400, 2400, by = 100)
ids <- c("A1", "A2", "Bö3", "B4")
bare <- outer(1:4, seq_along(bands), function(row, band) row / 16 + band / 64)
named <- bare
dimnames(named) <- list(ids, bands)
oc <- c(1.5, NA, 3.5, 4.5)

soils <- data.frame(
  oc = oc, site = factor(c("north", "south", NA, "north")), depth = c(10L, NA, 30L, 40L),
  train = c(TRUE, FALSE, TRUE, TRUE), day = as.Date("2020-01-31") + 0:3, row.names = ids
)
soils$spc <- I(unname(bare))
colnames(soils$spc) <- bands
saveRDS(soils, "matrix_column.rds")
helper <- compiler::cmpfun(function(x) x + 1)
fit <- oc ~ depth
save(soils, helper, fit, file = "workspace.RData", compress = "xz", version = 2)

saveRDS(named, "matrix.rds", compress = "bzip2")
saveRDS(t(named), "transposed.rds", compress = FALSE)
saveRDS(bare, "no_axis.rds")
saveRDS(list(X = bare, wavelength = bands, id = ids, oc = oc), "list.rds")
saveRDS(data.frame(id = ids, oc = oc, named, row.names = NULL), "wide.rds")
nested <- data.frame(id = ids, oc = oc)
nested$spc <- as.data.frame(named)
saveRDS(nested, "nested.rds")

lab <- data.frame(id = ids, oc = oc)[4:1, ]
save(named, lab, file = "lab_in_other_order.rda")
saveRDS(list(spc = named, oc = rev(setNames(oc, ids))), "named_vector.rds")
saveRDS(lab, "lab_only.rds")
numbered <- named
rownames(numbered) <- 1:4
sorted <- data.frame(oc = oc, depth = 1:4)[4:1, ]
save(numbered, sorted, file = "sorted_lab.rda")
filtered <- data.frame(id = c("out", ids), oc = c(0, oc))[-1, ]
filtered$spc <- numbered
saveRDS(filtered, "filtered.rds")
soils$smoothed <- named / 2
saveRDS(soils, "two_matrices.rds")
