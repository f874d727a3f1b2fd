import bayesgrade
from inference import *

bayesgrade.check(prob_disease)
bayesgrade.check(update)
bayesgrade.check(prob_disease_after)
