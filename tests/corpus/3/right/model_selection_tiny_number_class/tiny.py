import numpy as np


class Tiny:
    def __init__(self, ln):
        self.ln = ln

    def __pow__(self, power):
        return Tiny(self.ln * power)

    def __truediv__(self, other):
        return Tiny(self.ln - other.ln)

    def __float__(self):
        return float(np.exp(self.ln))

    def mean(self):
        return Tiny(np.logaddexp.reduce(np.ravel(self.ln)) - np.log(np.size(self.ln)))


e = Tiny(1.0)
