import bayesgrade
from criteria import Criteria
from universes import Fitting, distance_modulus


class Homework(Criteria, Fitting):
    zooms = 14


homework = Homework()
for task in "aic aic_ratio bayes_factor jeffreys flat_vs_curved".split():
    vars()[task] = getattr(homework, task)
    bayesgrade.check(vars()[task])
