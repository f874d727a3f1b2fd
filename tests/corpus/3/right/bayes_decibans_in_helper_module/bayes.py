import bayesgrade
from decibans import many_hypotheses as update, many_tests as prob_disease_after, one_test as prob_disease

bayesgrade.check(prob_disease)
bayesgrade.check(update)
bayesgrade.check(prob_disease_after)

if __name__ == "__main__":
    for who, prevalence in {"random": 0.01, "symptoms": 0.3}.items():
        print(who, prob_disease(0.9, prevalence, 0.05))
