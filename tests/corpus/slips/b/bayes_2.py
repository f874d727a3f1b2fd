# %%
def bayes(like, prior, like_other):
    """P(A | data) when the only options are A and not A."""
    return (like * prior) / (like * prior + like_other * (1 - prior))


def prob_disease(sensitivity, prevalence, false_positive_rate):
    return bayes(sensitivity, prevalence, false_positive_rate)


# %%
def update(priors, likes):
    products = [p * l for p, l in zip(priors, likes)]
    norm = sum(products)
    return [item / norm for item in products]


# %%
def prob_disease_after(tests, sensitivity, prevalence, false_positive_rate):
    miss_rate = 1 - sensitivity
    specificity = 1 - false_positive_rate
    state = [prevalence, 1 - prevalence]  # [ill, not ill]
    n = 0
    while n < len(tests):
        row = [sensitivity, false_positive_rate] if tests[n] else [miss_rate, specificity]
        state = update(state, row)
        n += 1
    return state[0]
