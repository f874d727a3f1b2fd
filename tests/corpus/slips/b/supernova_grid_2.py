# %%
import math

import numpy as np

H_0 = 70
c = 2.99792458e5
TINY = 1e-10


# %%
def hubble_squared(zp1, matter, vacuum):
    return matter * zp1**3 + (1 - matter - vacuum) * zp1**2 + vacuum


def distance_modulus(redshift, matter, vacuum):
    zz, dz = np.linspace(0.0, np.amax(redshift), 1201, retstep=True)
    f = 1 / np.sqrt(hubble_squared(1 + zz, matter, vacuum))

    # trapezium rule by hand
    integral = np.zeros(len(zz))
    integral[1:] = np.cumsum(0.5 * (f[:-1] + f[1:]) * dz)
    dist = np.interp(redshift, zz, integral)

    omk = 1 - matter - vacuum
    if omk > TINY:
        dist = np.sinh(math.sqrt(omk) * dist) / math.sqrt(omk)
    if omk < -TINY:
        dist = np.sin(math.sqrt(-omk) * dist) / math.sqrt(-omk)

    mpc = (1 + redshift) * c * np.fabs(dist) / H_0
    modulus = 5 * np.log10(mpc) + 25
    return modulus


# %%
def supernova_chi2(redshift, observed, errors, matter, vacuum):
    theory = distance_modulus(redshift, matter, vacuum)
    chi2 = 0
    for n in range(len(redshift)):
        chi2 += ((observed[n] - theory[n]) / errors[n]) ** 2
    return chi2


# %%
def joint_probability(chis):
    rel = np.exp((np.amin(chis) - chis) / 2)
    return rel / np.sum(rel)


def marginalize(table):
    return [sum(row) for row in table], [sum(col) for col in table.T]


def nearest(axis, probs, target):
    """The grid point whose cumulative probability is closest to the target."""
    return axis[np.argmin(np.abs(np.cumsum(probs) - target))]


# %%
def supernova_intervals(redshift, observed, errors, m_axis, v_axis):
    fits = []
    for m in m_axis:
        for v in v_axis:
            fits.append(supernova_chi2(redshift, observed, errors, m, v))
    fits = np.reshape(fits, (len(m_axis), len(v_axis)))
    pm, pv = marginalize(joint_probability(fits))
    m_ends = (nearest(m_axis, pm, 0.16), nearest(m_axis, pm, 0.84))
    v_ends = (nearest(v_axis, pv, 0.16), nearest(v_axis, pv, 0.84))
    return m_ends, v_ends
