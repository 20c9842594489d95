"""Stocks, plates, robot profiles and worklists."""
