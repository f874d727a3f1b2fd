from decimal import Decimal
from functools import partial

from . import core


def after(results, sensitivity, prevalence, false_positive_rate):
    belief = [Decimal(prevalence), 1 - Decimal(prevalence)]
    rates = [Decimal(sensitivity), Decimal(false_positive_rate)]
    for positive in results:
        belief = core.reweight(belief, [r if positive else 1 - r for r in rates])
    return belief[0]


once = partial(after, [True])
