"""Draws the README's figure with the reference solutions: python docs/figure.py"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bayesgrade.places import installed_course
from bayesgrade_reference.marginalization import joint_probability
from bayesgrade_reference.supernova_grid import distance_modulus, supernova_chi2

table = (installed_course() / "data") / "supernovae.csv"
z, mu, sigma = np.loadtxt(table, delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True)
om, ol = np.linspace(0, 1, 201), np.linspace(0, 1.5, 301)
joint = joint_probability(np.array([[supernova_chi2(z, mu, sigma, m, v) for v in ol] for m in om]))
i, j = np.unravel_index(joint.argmax(), joint.shape)

figure = Figure(figsize=(9, 3.6), layout="constrained")
left, right = figure.subplots(1, 2, width_ratios=[3, 2])
shown, curve = sigma < 1, np.linspace(0.02, 1.15, 200)
left.plot(z[shown], mu[shown], ".", color="0.55", ms=2.5, alpha=0.5, label="DES supernovae")
left.plot(curve, distance_modulus(curve, om[i], ol[j]), color="#0072B2", label="best fit")
left.plot(curve, distance_modulus(curve, 1, 0), "--", color="#D55E00", label="flat, matter only")
left.set(xlabel="redshift", ylabel="distance modulus (mag)")
left.legend(loc="lower right", frameon=False, markerscale=3)

ordered = np.sort(joint.ravel())[::-1]
levels = ordered[np.searchsorted(np.cumsum(ordered), [0.95, 0.68])]
right.contourf(om, ol, joint.T, [*levels, 1], colors=["#A6D4F0", "#0072B2"])
right.plot(om, 1 - om, color="0.2", linewidth=1)
right.annotate("flat", (0.47, 0.54))
right.set(xlabel=r"$\Omega_m$", ylabel=r"$\Omega_\Lambda$", xlim=(0.15, 0.55), ylim=(0.45, 0.95))
right.set_title("68% and 95% of the posterior", fontsize="medium")
figure.savefig(Path(__file__).with_name("supernovae.png"), dpi=130, metadata={"Software": None})
