"""The support vector machine that tells generated accounts from this portal's own."""

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.data import Bools, Dataset, Floats
from recommender.engine.integrity.fakes import generate
from recommender.engine.integrity.profiles import Accounts, Norms, features

FEWEST_ACCOUNTS = 30
MOST_EXAMPLES = 1000
DECISION_WEIGHT = 5.0
MOST_LEFT_OUT = 0.1
SUREST = 6.0


def oddness(data: Dataset, touched: csr_array, confirmed: Bools, cleared: Bools, seed: int) -> Floats:
    """For each user, the log of how much likelier their profile is for a fake than for a real account.

    It is 0 where nothing can be told: for a user who did nothing, and on a portal with few accounts.
    """
    random, sizes = np.random.default_rng(seed), np.diff(touched.indptr)
    active = sizes > 0
    undecided = random.permutation(np.flatnonzero(active & ~confirmed & ~cleared))[:MOST_EXAMPLES]
    if len(undecided) < FEWEST_ACCOUNTS:
        return np.zeros(data.n_users)
    # Importing these takes longer than many a whole run.
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    norms = Norms.of(data, touched, random)
    real = features(Accounts(touched, data.ratings, real=True), norms)
    fake = features(generate(data, norms, undecided, sizes, random), norms)
    decided = random.permutation(np.flatnonzero(active & (confirmed | cleared)))[:MOST_EXAMPLES]
    examples = np.vstack([real[undecided], fake, real[decided]])
    labels = np.concatenate([np.repeat([False, True], len(undecided)), confirmed[decided]])
    weights = np.repeat([1, DECISION_WEIGHT], [2 * len(undecided), len(decided)])
    scaler = StandardScaler().fit(examples)
    # Margins on the examples that the machine was fitted to would make it look surer than it is.
    held_out = (np.arange(len(labels)) % 4 == 0) & (weights == 1)
    examples = scaler.transform(examples)
    # Fakes not yet found stand among the real examples. A second fit leaves out the likeliest of them.
    margins = SVC().fit(examples, labels, weights).decision_function(examples[: len(undecided)])
    kept = np.ones(len(labels), bool)
    kept[: len(undecided)] = margins <= max(0, np.quantile(margins, 1 - MOST_LEFT_OUT))
    fitting, testing = kept & ~held_out, kept & held_out
    machine = SVC().fit(examples[fitting], labels[fitting], weights[fitting])
    platt = LogisticRegression().fit(machine.decision_function(examples[testing])[:, None], labels[testing])
    odds = np.zeros(data.n_users)
    odds[active] = platt.decision_function(machine.decision_function(scaler.transform(real[active]))[:, None])
    return odds.clip(-SUREST, SUREST)
