"""How the model runs fast. The equations are in `lagado.society`, which hands them to this package."""
