# %%
import math


# %%
def posterior_from_chi2(a, chi_sq, pri):
    h = a[1] - a[0]
    smallest = min(chi_sq)
    heights = []
    for n in range(len(a)):
        heights.append(pri[n] * math.exp((smallest - chi_sq[n]) / 2))
    norm = h * sum(heights)
    return [height / norm for height in heights]


# %%
def posterior_mean(a, p):
    # centre of mass
    moment = sum(a * p)
    mass = sum(p)
    return moment / mass


# %%
def posterior_std(a, p):
    centre = posterior_mean(a, p)
    squares = [(value - centre) ** 2 for value in a]
    return math.sqrt(sum(s * w for s, w in zip(squares, p)) / sum(p))


# %%
def confidence_interval(a, p, level=0.68):
    delta = a[1] - a[0]
    each_side = 0.5 * (1 - level)

    # in from the left
    left = 0
    area = p[left] * delta
    while area < each_side:
        left += 1
        area += p[left] * delta

    # in from the right
    right = len(a) - 1
    area = p[right] * delta
    while area < each_side:
        right -= 1
        area += p[right] * delta

    return [a[left], a[right]]
