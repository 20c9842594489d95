"""How well a campaign does, after Rohr et al. (2020): ALMs, their baselines, EF and AF."""
