from decimal import Decimal, localcontext


def reweight(prior, likelihood):
    with localcontext(prec=50):
        joint = [Decimal(p) * Decimal(q) for p, q in zip(prior, likelihood, strict=True)]
        total = sum(joint)
        return [j / total for j in joint]
