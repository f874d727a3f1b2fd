import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


class Universe:
    def __init__(self, omega_m, omega_l):
        self.m, self.l, self.k = omega_m, omega_l, 1 - omega_m - omega_l

    def comoving(self, z):
        nodes = np.linspace(0, np.max(z), 500)
        e = np.sqrt(self.m * (1 + nodes) ** 3 + self.k * (1 + nodes) ** 2 + self.l)
        return np.interp(z, nodes, cumulative_trapezoid(1 / e, nodes, initial=0))

    def transverse(self, z):
        r, root = self.comoving(z), abs(self.k) ** 0.5
        if root < 1e-6:
            return r
        bend = np.sinh if self.k < 0 else np.sin
        return np.abs(bend(root * r)) / root

    def modulus(self, z):
        return 5 * np.log10((1 + z) * self.transverse(z) * C / H0) + 25
