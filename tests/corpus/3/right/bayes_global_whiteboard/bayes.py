board = []
steps = 0


def wipe(*start):
    global steps
    board.clear()
    board.extend(start)
    steps = 0


def observe(*chances):
    global evidence, steps, i
    evidence = 0
    for i in range(len(board)):
        board[i] *= chances[i]
        evidence += board[i]
    i = 0
    while i < len(board):
        board[i] /= evidence
        i += 1
    steps += 1


def prob_disease(sensitivity, prevalence, false_positive_rate):
    wipe(prevalence, 1 - prevalence); observe(sensitivity, false_positive_rate)
    return board[0]


def update(prior, likelihood):
    wipe(*prior); observe(*likelihood)
    return board[:]


def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    wipe(prevalence, 1 - prevalence)
    while steps < len(results):
        match bool(results[steps]):
            case True:
                observe(sensitivity, false_positive_rate)
            case False:
                observe(1 - sensitivity, 1 - false_positive_rate)
    return board[0]


update([0.8, 0.15, 0.05], [0.05, 0.6, 0.9])
print(board, evidence)
