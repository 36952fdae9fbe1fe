"""The joint model of fire count and size of Becker, Woolford and Dean (2022). Sampling needs the `bayes` extra.

For day i, zone r and fire j, with splines t over the season and weather Z (their equations 1 to 5):

    logit P(any fire) = t_π,r(i)                                       the hurdle
    count | any fire ~ negative binomial with mean λ and variance λ + aλ², without its 0
    ln λ = t_λ(i) + λ_r + β_N·Z_ir + b_i;   ln a = t_a(i)
    ln hectares ~ Normal(μ_r + β_X·Z_ijr + γ_r·b_i, σ_r²)
    b_i ~ Normal(φ·b_(i-1), σ_b²)                                      the daily effect

γ is the link: it carries the daily effect from the count to the sizes. The tests hold the same model in plain NumPyro,
in `tests/analyses/count_and_size/plain_model.py`, which is the easier one to read first.
"""
