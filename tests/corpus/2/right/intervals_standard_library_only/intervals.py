import array, bisect, itertools as it, math, statistics, unittest


def posterior_from_chi2(xs, chi2s, priors):
    logs = [math.log(p) - c / 2 if p > 0 else -math.inf for c, p in zip(chi2s, priors)]
    top = max(logs)
    heights = [math.exp(v - top) for v in logs]
    area = math.fsum((x1 - x0) * (h0 + h1) / 2 for (x0, h0), (x1, h1) in it.pairwise(zip(xs, heights)))
    return array.array("d", (h / area for h in heights))


posterior_mean = lambda xs, ps: statistics.fmean(list(xs), weights=list(ps))


def posterior_std(xs, ps):
	total = mean = spread = 0.0
	for x, p in zip(xs, ps):
		if p > 0:
			total += p; shift = x - mean
			mean += shift * (p / total); spread += p * shift * (x - mean)
	return math.sqrt(max(spread, 0) / total)


def confidence_interval(xs, ps, level=.68):
    def walk(xs, ps):
        running = list(it.accumulate(ps))
        return xs[bisect.bisect_left(running, running[-1] * (1 - level) / 2)]
    return [walk(xs[::way], ps[::way]) for way in (1, -1)]


class Tests(unittest.TestCase):
    def test_mean(self):
        self.assertAlmostEqual(posterior_mean([0, 1, 2], [0, 1, 0]), 1)


if __name__ == "__main__":
    unittest.main(argv=["intervals"], exit=False)
