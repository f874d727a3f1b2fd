def prob_disease(sens, prev, fpr):
    return sens * prev / (sens * prev + fpr * (1 - prev))


def update(prior, likelihood):
    products = [p * like for p, like in zip(prior, likelihood, strict=True)]
    return [product / sum(products) for product in products]


def prob_disease_after(results, sens, prev, fpr):
    p = prev
    for positive in results:
        p = prob_disease(sens, p, fpr) if positive else prob_disease(1 - sens, p, 1 - fpr)
    return p
