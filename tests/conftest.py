from hypothesis import HealthCheck, settings

# No deadlines: the first call of a rule may have to compile it.
settings.register_profile(
    "lagado", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("lagado")
