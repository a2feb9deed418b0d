"""A campaign: which soils to analyse, whether they are enough, and the mean of all."""
