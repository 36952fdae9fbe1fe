"""The joint model of fire count and size (Becker, Woolford and Dean 2022). Sampling needs the `bayes` extra."""
