"""The model. Read it in this order, beside appendix A of Pallavicini, Hallsson and Kappel (2021):

    inquirer.py      what an agent finds, says and learns
    trust_rules.py   the three settings of `trust_update`
    model.py         the society, and the order of things in a step
    measures.py      what is measured of it

Then, as you need them, `evidence.py`, `following.py`, `events.py`, `questions.py` and `ready_made.py`.
An edit to any of these takes effect on both drivers. Nothing in `plumbing/` is an equation.
"""
