"""For each theorem, an edit of its `whp show` text that makes it false."""

TWINS: dict[str, tuple[str, str]] = {
    # The tools that the papers use.
    "markov": ("<= E[x ~ D](f(x)) / a", "<= E[x ~ D](f(x)) / (2*a)"),
    "union_bound": ("bad(c, x)) <= P({c}) * delta", "bad(c, x)) <= delta"),
    "hoeffding_lemma": ("(b - a)^2 / 8", "(b - a)^2 / 16"),
    "hoeffding": ("exp(-2 * m", "exp(-8 * m"),
    "azuma": ("exp(-2 * s^2", "exp(-8 * s^2"),
    "donsker_varadhan": ("<= KL(Q, P) + ln", "<= KL(Q, P) / 2 + ln"),
    "erm_excess_risk": ("risk(rival) + 2 * gap", "risk(rival) + gap / 20"),
    # McAllester
    "antimonotone_mean": ("<= integral[z in 0..1](g(z))", "<= integral[z in 0..1](g(z)) - 1/10"),
    "quantifier_reversal": ("(alpha * beta * delta)^(1 / (1 - beta))", "alpha * delta^(1/4)"),
    "occam_realizable": ("(ln(1/mass) + ln(1/delta)) / m", "ln(1/delta) / m"),
    "occam_agnostic": ("/ (2*m))", "/ (8*m))"),
    "pac_bayes_realizable": ("ln(1/delta) + 2*ln(m) + 1) / m", "1) / m"),
    "pac_bayes_agnostic": ("/ (2*m))", "/ (32*m))"),
    "largest_set_optimal": ("assume all_fit: forall c in U, fits(c)", "assume P(consistent) > 0"),
    "posterior_vote_optimal": (">= Pr[c ~ P](agree(c, t, S)) / 2", "> Pr[c ~ P](agree(c, t, S))"),
    # Orabona
    "regret_decomposition": ("= regret / T - sum", "= regret / T + sum"),
    "online_to_pac": ("sqrt(2*ln(1/delta) / T)", "sqrt(ln(1/delta) / (20*T))"),
    "exponentiated_gradient_regret": ("KL(Q, P) / eta + eta * T / 2", "KL(Q, P) / eta"),
    "coin_betting_reduction": ("<= h(KL(Q, P))", "<= KL(Q, P) / 4"),
    "parameter_free_regret": ("show exists play", "show forall play"),
    "parameter_free_pac_bayes": ("<= parameter_free_gap(", "<= 1/16 * parameter_free_gap("),
    # Later bounds
    "bernstein": ("(2*v + 2*b*eps/3)", "(v/2)"),
    "ville": (">= 1/delta) <= delta", ">= 1/delta) <= delta / 2"),
    "pac_bayes_general": ("(moment(H)) / delta)", "(moment(H)))"),
    "pac_bayes_catoni": ("(divergence + ln(1/delta)) / m", "divergence / m"),
    "gibbs_optimal": ("exp(-rate * loss(c))", "exp(-2 * rate * loss(c))"),
    "chernoff_kl": ("exp(-m * kl", "exp(-2 * m * kl"),
    "test_set_kl": ("ln(1/delta) / m", "ln(1/delta) / (4*m)"),
    "test_set_binomial": ("(errors(m, S), m, delta)", "(errors(m, S), 4*m, delta)"),
    "kl_moment": ("<= 2 * sqrt(m)", "<= sqrt(m)"),
    "pac_bayes_kl": ("(KL(Q, P) + ln((m + 1) / delta)) / m", "KL(Q, P) / m"),
    "pac_bayes_maurer": ("(KL(Q, P) + ln(2 * sqrt(m) / delta)) / m", "KL(Q, P) / m"),
    "pac_bayes_mcallester": ("/ (2*m))", "/ (32*m))"),
    "pac_bayes_anytime": ("rate / 8 + (divergence", "(divergence"),
}
