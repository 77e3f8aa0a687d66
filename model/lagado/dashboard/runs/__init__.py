"""Mesa models with their past kept, so that the page can go back as well as forward."""
