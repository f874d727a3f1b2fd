"""The same exercises as an ordinary nbgrader course, with assert cells for tests."""

import copy
import json
import re
import shutil

from bayesgrade.core.places import installed_course
from classes import ANSWERS, by_function, source_notebook

BELL = "g = np.linspace(-3, 9, 1201); p = np.exp(-2 * (g - 2) ** 2) / (0.5 * np.sqrt(2 * np.pi))\n"
FEW = "sn_z[::90], sn_mu[::90], sn_sigma[::90]"
ASSERTS = {
    "prob_disease": "assert np.isclose(prob_disease(0.9, 0.01, 0.05), 2 / 13)",
    "update": "assert np.allclose(update(np.array([.5, .5]), np.array([.2, .6])), [.25, .75])",
    "prob_disease_after": "assert np.isclose(prob_disease_after([True], 0.9, 0.01, 0.05), 2 / 13)",
    "posterior_from_chi2": BELL
    + "assert np.allclose(posterior_from_chi2(g, 4 * (g - 2) ** 2, np.ones(1201)), p, atol=0.01)",
    "posterior_mean": BELL + "assert abs(posterior_mean(g, p) - 2) < 0.01",
    "posterior_std": BELL + "assert abs(posterior_std(g, p) - 0.5) < 0.01",
    "confidence_interval": BELL
    + "assert np.allclose(confidence_interval(g, p, 0.95), [1.02, 2.98], atol=0.03)",
    "log_posterior": f"assert np.isfinite(log_posterior(np.array([0.3, 0.7]), {FEW}))\n"
    f"assert log_posterior(np.array([-0.1, 0.7]), {FEW}) == -np.inf",
    "run_chain": "s = run_chain(lambda t: -200 * ((t[0] - 0.4) ** 2 + (t[1] - 0.8) ** 2), "
    "np.array([0.4, 1.3]), 1)\n"
    "assert np.allclose(np.reshape(s, (-1, 2)).std(axis=0), 0.05, atol=0.01)",
    "sample_interval": "assert np.allclose(sample_interval(np.arange(1001.0)), [160, 840], atol=4)",
    "sample_supernovae": f"s = np.reshape(sample_supernovae({FEW}, 1), (-1, 2))\n"
    "assert 0 < s[:, 0].mean() < 1 and s[:, 0].std() > 0.01",
}
CONFIG = """c = get_config()
c.CourseDirectory.course_id = "stock"
c.Execute.timeout = 600
"""


def write_course(folder, exercise):
    notebook = copy.deepcopy(source_notebook(exercise))
    answers = by_function(exercise, (ANSWERS / f"vectorised/{exercise}.py").read_text("utf-8"), 0)
    for cell in notebook["cells"]:
        if (defined := re.match(r"def (\w+)\(", "".join(cell["source"]))) and defined[1] in answers:
            cell["source"] = answers[defined[1]]
            if "nbgrader" in cell["metadata"]:  # a pasted function's cell has none
                cell["source"] = f"### BEGIN SOLUTION\n{cell['source']}\n### END SOLUTION"
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
        if name.startswith("bayesgrade-"):
            cell["source"] = ASSERTS[name.removeprefix("bayesgrade-")]
    source = folder / "source" / exercise
    shutil.copytree((installed_course() / "data"), source / "data")
    (source / f"{exercise}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    (folder / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
