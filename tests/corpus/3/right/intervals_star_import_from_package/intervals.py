from mystats import *

import bayesgrade

for f in (posterior_from_chi2, posterior_mean, posterior_std, confidence_interval):
    bayesgrade.check(f)
