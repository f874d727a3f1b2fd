import pandas as pd
from scipy.stats import binom


def bayes_table(prior, likelihood, names=None):
    return (
        pd.DataFrame({"prior": prior, "likelihood": likelihood}, index=names)
        .assign(joint=lambda t: t.prior * t.likelihood)
        .assign(posterior=lambda t: t.joint / t.joint.sum())
    )


def prob_disease(sensitivity: float, prevalence: float, false_positive_rate: float) -> float:
    t = bayes_table([prevalence, 1 - prevalence], [sensitivity, false_positive_rate], ["ill", "well"])
    return t.at["ill", "posterior"]


def update(prior, likelihood):
    return bayes_table(prior, likelihood)["posterior"].to_numpy()


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    logs = binom.logpmf(sum(results), len(results), [sensitivity, false_positive_rate])
    like = pd.Series(logs - logs.max()).transform("exp").tolist()
    return bayes_table([prevalence, 1 - prevalence], like).posterior.iloc[0]


print(bayes_table([0.8, 0.15, 0.05], [0.05, 0.6, 0.9], ["pion", "kaon", "proton"]))
