"""The voltammetry simulator and fit."""
