"""The model's rules, each written once and compiled. The Mesa agents and the trial loop both call them."""
